package firewall

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"ferry/internal/wait"
	"ferry/test/harness"
)

const (
	namespaceVariable = "FERRY_TEST_NETWORK_NAMESPACE"
	// serviceUID is that of the account nobody.
	serviceUID = 65534

	hostIP, memberIP, viewerIP, outsiderIP = "192.0.2.1", "192.0.2.2", "192.0.2.3", "192.0.2.4"
	hostIPv6, memberIPv6, outsiderIPv6     = "2001:db8::1", "2001:db8::2", "2001:db8::4"

	rulesJSON = `{"ports": [{"first": 8090, "last": 8090}], "allowed": ["192.0.2.2/32", "2001:db8::2/128"],
		"viewers": ["192.0.2.3/32"], "viewer_port": 8090, "accounts": ["nobody", "root"]}`
)

// /proc/net shows the main thread's namespace, so no other goroutine may run on that thread and change it.
func init() { runtime.LockOSThread() }

// thread runs functions on one OS thread, whose network namespace and user id own the sockets that they create.
type thread chan func()

func startThread(t *testing.T, setUp func() error) thread {
	functions := make(thread)
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread ends with the goroutine
		for function := range functions {
			function()
		}
	}()
	t.Cleanup(func() { close(functions) })
	functions.mustRun(t, setUp)
	return functions
}

func (th thread) run(function func() error) error {
	result := make(chan error)
	th <- func() { result <- function() }
	return <-result
}

func (th thread) mustRun(t *testing.T, function func() error) {
	t.Helper()
	if err := th.run(function); err != nil {
		t.Fatal(err)
	}
}

func (th thread) listen(t *testing.T, port string) (listener net.Listener) {
	t.Helper()
	th.mustRun(t, func() (err error) {
		config := new(net.ListenConfig)
		config.SetMultipathTCP(false)
		listener, err = config.Listen(t.Context(), "tcp", ":"+port)
		return err
	})
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func (th thread) canConnect(from, to, port string) bool {
	return th.run(func() error {
		dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(from)}, Timeout: 300 * time.Millisecond}
		conn, err := dialer.DialContext(context.Background(), "tcp", net.JoinHostPort(to, port))
		if err != nil {
			return err
		}
		return conn.Close()
	}) == nil
}

func runScript(script string) error {
	if output, err := exec.Command("sh", "-ec", script).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

func waitUntil(t *testing.T, description string, condition func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	for !condition() {
		if wait.Sleep(ctx, 50*time.Millisecond) != nil {
			t.Fatalf("timeout: %s", description)
		}
	}
}

func TestPortsOfServiceAccountsAreClosed(t *testing.T) {
	harness.NeedRoot(t)
	harness.NeedTool(t, "ip")
	harness.NeedTool(t, "nft")
	if os.Getenv(namespaceVariable) == "" {
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env, cmd.SysProcAttr = append(os.Environ(), namespaceVariable+"=1"), &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
		harness.Run(t, cmd).OK()
		return
	}
	configure := func(link string, addresses ...string) func() error {
		return func() error {
			return runScript(`for a in ` + strings.Join(addresses, " ") + `; do
				case $a in *:*) ip address add $a/64 dev ` + link + ` nodad;; *) ip address add $a/24 dev ` + link + `;; esac
			done; ip link set lo up; ip link set ` + link + ` up`)
		}
	}
	site := startThread(t, func() error { return nil })
	service := startThread(t, func() error { return unix.Setfsuid(serviceUID) })
	remote := startThread(t, func() error { return unix.Unshare(unix.CLONE_NEWNET) })
	remote.mustRun(t, func() error {
		return runScript(fmt.Sprint("ip link add remote type veth peer name local netns ", os.Getpid()))
	})
	remote.mustRun(t, configure("remote", memberIP, viewerIP, outsiderIP, memberIPv6, outsiderIPv6))
	site.mustRun(t, configure("local", hostIP, hostIPv6))
	site.listen(t, "22")
	remote.listen(t, "5432")
	service.listen(t, "8090")
	waitUntil(t, "the link is up", func() bool { return remote.canConnect(outsiderIPv6, hostIPv6, "8090") })

	rulesFile := filepath.Join(t.TempDir(), "rules.json")
	site.mustRun(t, func() error { return os.WriteFile(rulesFile, []byte(rulesJSON), 0o600) })
	startKeep := func() (stop func()) {
		ctx, cancel := context.WithCancel(t.Context())
		result := make(chan error)
		go func() { result <- Keep(ctx, rulesFile) }()
		waitUntil(t, "the table is installed", Up)
		return func() {
			cancel()
			if err := <-result; err != nil {
				t.Error(err)
			}
		}
	}
	checkConnections := func(phase string) {
		for _, test := range []struct {
			client         thread
			from, to, port string
			expected       bool
		}{
			{remote, outsiderIP, hostIP, "9010", false},
			{remote, outsiderIPv6, hostIPv6, "9010", false},
			{remote, viewerIP, hostIP, "9010", false},
			{remote, outsiderIP, hostIP, "8090", false},
			{remote, memberIP, hostIP, "9010", true},
			{remote, memberIPv6, hostIPv6, "9010", true},
			{remote, viewerIP, hostIP, "8090", true},
			{remote, outsiderIP, hostIP, "22", true},
			{site, "127.0.0.1", "127.0.0.1", "9010", true},
			{service, hostIP, outsiderIP, "5432", true},
		} {
			if actual := test.client.canConnect(test.from, test.to, test.port); actual != test.expected {
				t.Errorf("%s: connection from %s to %s port %s: got %t, expected %t", phase, test.from, test.to, test.port, actual, test.expected)
			}
		}
	}

	// With Keep stopped, only the owner rule can close a port that is opened afterwards.
	startKeep()()
	jmx := service.listen(t, "9010")
	checkConnections("new listener")

	defer startKeep()()
	site.mustRun(t, func() error { return runScript("echo 2 >/proc/sys/net/ipv4/tcp_syncookies") })
	isClosed := func() bool { return !remote.canConnect(outsiderIP, hostIP, "9010") }
	waitUntil(t, "the port is closed with SYN cookies", isClosed)
	checkConnections("SYN cookies")

	for _, change := range []string{"flush ruleset", "flush set inet ferry listeners", "flush chain inet ferry output"} {
		site.mustRun(t, func() error { return runScript("nft " + change) })
		waitUntil(t, "the table is restored after "+change, func() bool { return runScript("nft list ruleset | grep -q skuid") == nil && isClosed() })
	}

	site.mustRun(t, jmx.Close)
	site.listen(t, "9010")
	waitUntil(t, "the site's service is reachable on the released port", func() bool { return !isClosed() })
}
