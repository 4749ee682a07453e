//go:build linux

package terminal

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/registry"

	"ferry/test/harness"
)

// promptly allows for a busy machine. The usual time is a small fraction of it, which -v shows.
const promptly = 3 * time.Second

// interrupt presses Ctrl-C once the command shows that it is at work.
func (s *site) interrupt(t *testing.T, program, args, atWork string) (screen string) {
	t.Helper()
	s = s.in(t, "GOMAXPROCS=1") // or a large machine would finish between two glances
	before := s.files()
	n := s.start(program, strings.Fields(args)...)
	n.await(atWork, n.crawl)
	n.press("\x03")
	n.await(`\^C`, n.idle)
	pressed := time.Now()
	n.signal(syscall.SIGCONT)
	n.await(exitLine.String(), n.idle)
	took := time.Since(pressed)
	if t.Logf("stopped in %s", took.Round(time.Millisecond)); took > promptly {
		t.Error("that is too slow")
	}
	if screen = n.finish(130); !strings.Contains("\n"+screen, "\n"+program+": interrupted\n") {
		t.Errorf("no word of the interrupt:\n%s", screen)
	}
	if diff := cmp.Diff(before, s.files()); diff != "" {
		t.Errorf("files were left:\n%s", diff)
	}
	return screen
}

func TestCtrlCStopsLongWorkAndLeavesNothing(t *testing.T) {
	harness.Slow(t)
	s := newSite(t, 128<<20)
	s.run("ferry-bundle", "build --key key -o base.tar --parity 1").OK()
	s.write("bundle.toml", manifest("2", `path = "model.bin"`))
	s.run("ferry-bundle", "build --key key -o delta.tar --since base.tar").OK()

	const bar = ` +\d+% \[.*\] \d.* of \d+ MiB`
	for _, c := range []struct{ program, args, atWork string }{
		{"ferry-bundle", "build --key key -o new.tar --split 100MiB", "writing" + bar},
		{"ferry-bundle", "sign base.tar --key key", "checking" + bar},
		{"ferry-install", "verify base.tar" + trusted, "verifying" + bar},
		{"ferry-install", "report base.tar" + trusted, "verifying" + bar},
		{"ferry-install", "merge base.tar delta.tar -o new.tar" + trusted, "merging" + bar},
		{"ferry-install", "repair base.tar -o new.tar" + trusted, `repairing \(2/3\) .* of 1\d\d MiB`},
	} {
		t.Run(strings.Fields(c.args)[0], func(t *testing.T) { s.interrupt(t, c.program, c.args, c.atWork) })
	}
	t.Run("apply", func(t *testing.T) {
		const local = " --local --prefix prefix"
		if screen := s.interrupt(t, "ferry-install", "apply base.tar"+local+trusted, "sending"+bar); !strings.Contains(screen, "run the same command again") {
			t.Errorf("no advice:\n%s", screen)
		}
		again := s.in(t)
		again.run("ferry-install", "apply base.tar"+local+trusted).Expect(0, "has models 1")
		again.run("ferry-install", "audit"+local).Expect(0, "interrupted", "intact")
	})
	t.Run("rehearse", func(t *testing.T) {
		harness.NeedUserNamespaces(t)
		s.interrupt(t, "ferry-bundle", "rehearse base.tar"+trusted, "Sending and unpacking")
	})
}

// stalled sends or takes a part of a transfer, and then waits for the client to go.
func stalled(t *testing.T, begin http.HandlerFunc, rest http.Handler, method string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != method {
			rest.ServeHTTP(w, r)
			return
		}
		begin(w, r)
		<-t.Context().Done()
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestCtrlCStopsAStalledDownload(t *testing.T) {
	harness.Slow(t)
	s := newSite(t, 1)
	address := stalled(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(4<<20))
		_, _ = w.Write(make([]byte, 1<<20))
		_ = http.NewResponseController(w).Flush()
	}, http.NotFoundHandler(), http.MethodGet)
	s.write("bundle.toml", manifest("1", fmt.Sprintf("url = \"%s/model.bin\"\nsha256 = %q", address, strings.Repeat("a", 64))))
	s.interrupt(t, "ferry-bundle", "lock", `ownloading +25% \[.*\] 1.0 MiB of 4.0 MiB, .*/s, \d+s left`)
}

func TestCtrlCStopsAStalledPush(t *testing.T) {
	harness.Slow(t)
	s := newSite(t, 100<<20)
	s.run("ferry-bundle", "build --key key -o a.tar").OK()
	address := stalled(t, func(_ http.ResponseWriter, r *http.Request) { _, _ = io.CopyN(io.Discard, r.Body, 1<<10) },
		registry.New(registry.Logger(log.New(io.Discard, "", 0))), http.MethodPatch)
	// It stalls at the installers, and the total already has the file that comes after them.
	s.interrupt(t, "ferry-install", "push a.tar "+address+trusted, `pushing +\d+% .* of 1\d\d MiB`)
}

func oneHost(s *site, port int) string {
	return fmt.Sprintf("name = 'prod'\n[ssh]\nport = %d\nkey = %q\n[[host]]\nname = 'node'\nssh = '127.0.0.1'\nroles = ['master', 'worker', 'edge']\n", port, s.path("key"))
}

func TestCtrlCStopsAWaitForASilentHost(t *testing.T) {
	s := newSite(t, 1)
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	defer silent.Close()
	s.write("cluster.toml", oneHost(s, silent.Addr().(*net.TCPAddr).Port))
	if screen := s.interrupt(t, "ferry-install", "check", "Connecting to 1 host"); strings.Contains(screen, "failed") {
		t.Errorf("the host is blamed:\n%s", screen)
	}
}

func TestCtrlCEndsAProxyCommandThatHangs(t *testing.T) {
	harness.NeedTool(t, "ssh")
	for name, command := range map[string]string{"itself": "sh relay.sh", "behind a wrapper": "sh -c 'sh relay.sh; exit'"} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 1)
			s.must(os.Mkdir(s.path(".ssh"), 0o700))
			s.write("relay.sh", "echo relaying >&2; exec sleep 600")
			s.write(".ssh/config", "ProxyCommand "+command+"\n")
			s.write("cluster.toml", oneHost(s, 22))
			s.interrupt(t, "ferry-install", "check", "relaying")
		})
	}
}

func TestCtrlCAtAPassphraseRestoresTheEcho(t *testing.T) {
	s := newSite(t, 1)
	n := s.start("ferry-bundle", "keygen", "--out", "other", "--protect")
	n.await("New passphrase: ", n.idle)
	n.until(patience, func() bool { return !n.echoes() })
	n.press("half a secret\x03")
	if screen := n.finish(130); strings.Contains(screen, "secret") {
		t.Errorf("the passphrase was shown:\n%s", screen)
	}
}

func TestCtrlCEndsAWaitForStandardInput(t *testing.T) {
	s := newSite(t, 1)
	s.must(syscall.Mkfifo(s.path("pipe"), 0o600))
	n := s.startScript("ferry-install init - <pipe")
	pipe, err := os.OpenFile(s.path("pipe"), os.O_WRONLY, 0)
	s.must(err)
	defer pipe.Close()
	_, err = pipe.WriteString(strings.Repeat("#\n", 1<<20)) // more than a pipe holds, so the command is reading
	s.must(err)
	n.press("\x03")
	n.finish(130)
}

func TestAListThatCtrlCCutShortIsNotTaken(t *testing.T) {
	s := newSite(t, 1).in(t, "GOMAXPROCS=1")
	s.write("list.sh", "echo node1; yes '#             ' | head -n 20000; echo reading >&2; exec sleep 600") // more than a pipe holds
	before := s.files()
	n := s.startScript("sh list.sh | ferry-install init -")
	n.await("reading", n.idle)
	n.press("\x03")
	n.finish(130)
	if diff := cmp.Diff(before, s.files()); diff != "" {
		t.Errorf("files were written:\n%s", diff)
	}
}
