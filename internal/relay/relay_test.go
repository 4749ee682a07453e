package relay

import (
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"ferry/internal/archive"
	"ferry/internal/archive/archivetest"
	"ferry/internal/content"
	"ferry/internal/term"
	"ferry/verify"
)

const chunk = archive.ChunkSize

// cargo is a large blob, an empty one and a small one, with their signed tables.
type cargo struct {
	tables []archive.ChunkTable
	data   [][]byte
	key    Key
}

func newCargo(t *testing.T) *cargo {
	t.Helper()
	c := &cargo{data: [][]byte{archivetest.Noise(1, 5*chunk+7), {}, []byte("small")}}
	site := archivetest.New(t)
	var artifacts []content.Artifact
	for i, data := range c.data {
		artifacts = append(artifacts, site.Artifact(content.KindFile, string(rune('a'+i)), data))
	}
	result, err := verify.Bundle(t.Context(), site.Build("b.tar", archivetest.Release(artifacts...)), site.Policy, term.Discard())
	must(t, err)
	for _, a := range artifacts {
		table, err := result.Bundle.Chunks(a.SHA256)
		must(t, err)
		c.tables = append(c.tables, table)
	}
	c.key, err = NewKey()
	must(t, errors.Join(err, result.Bundle.Close()))
	return c
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (c *cargo) open(t *testing.T, folder string) *Depot {
	t.Helper()
	d, err := Open(t.Context(), folder, c.tables)
	must(t, err)
	return d
}

func (c *cargo) serve(t *testing.T, d *Depot) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp4", "127.0.0.1:0")
	must(t, err)
	d.Serve(listener, c.key)
	return listener.Addr().String()
}

func (c *cargo) from(address string) map[string][]string {
	return map[string][]string{address: {c.tables[0].SHA256, c.tables[1].SHA256, c.tables[2].SHA256}}
}

// finish sends the rest as the admin's machine would, and compares the files.
func (c *cargo) finish(t *testing.T, d *Depot, from int64) {
	t.Helper()
	missing := d.Missing()
	if missing[0].Offset != from {
		t.Fatalf("it goes on at byte %d, not at %d", missing[0].Offset, from)
	}
	_, err := d.Receive(bytes.NewReader(slices.Concat(c.data...)[from:]), missing)
	must(t, err)
	c.compare(t, d)
}

func (c *cargo) compare(t *testing.T, d *Depot) {
	t.Helper()
	must(t, d.Wait())
	for i, table := range c.tables {
		if got, err := os.ReadFile(d.path(table.SHA256)); err != nil || !bytes.Equal(got, c.data[i]) {
			t.Errorf("blob %d differs: %v", i, err)
		}
	}
}

func awaitSetback(in *Intake) (reason string) {
	for reason == "" {
		for _, reason = range in.Report(nil).GivenUp {
			break
		}
	}
	return reason
}

func TestABlobResumesAtItsFirstMissingChunk(t *testing.T) {
	c, folder := newCargo(t), t.TempDir()
	d := c.open(t, folder)
	cut := errors.New("cut")
	if n, err := d.Receive(io.MultiReader(bytes.NewReader(c.data[0][:3*chunk+99]), iotest.ErrReader(cut)), d.Missing()); n != 0 || !errors.Is(err, cut) {
		t.Fatal(n, err)
	}
	path := d.path(c.tables[0].SHA256)
	if _, err := os.Stat(path); err == nil {
		t.Error("half a blob has the name of the whole")
	}
	c.finish(t, c.open(t, folder), 3*chunk)
	if missing := c.open(t, folder).Missing(); len(missing) > 0 {
		t.Errorf("still missing: %v", missing)
	}

	damaged := bytes.Clone(c.data[0])
	damaged[2*chunk] ^= 1
	must(t, os.WriteFile(path, damaged, 0o600))
	c.finish(t, c.open(t, folder), 2*chunk)
}

func TestAChainPassesChunksOnBeforeTheBlobIsWhole(t *testing.T) {
	c := newCargo(t)
	first, second, third := c.open(t, t.TempDir()), c.open(t, t.TempDir()), c.open(t, t.TempDir())
	address := c.serve(t, second)
	second.Fill(c.from(c.serve(t, first)), c.key)
	intake := third.Fill(c.from(address), c.key)

	_, _ = first.Receive(bytes.NewReader(c.data[0][:2*chunk]), first.Missing())
	must(t, third.Read(c.tables[0].SHA256, func(blob io.ReaderAt) error {
		_, err := blob.ReadAt(make([]byte, 1), 2*chunk-1)
		return err
	}))
	c.finish(t, first, 2*chunk)
	c.compare(t, third)
	if report := intake.Report(nil); report.Relayed != int64(len(slices.Concat(c.data...))) || len(report.Wanted)+len(report.GivenUp) > 0 {
		t.Errorf("%+v", report)
	}
}

func TestAFailingPeerLeavesTheRestToSSH(t *testing.T) {
	c := newCargo(t)
	lie := bytes.Clone(c.data[0])
	lie[4*chunk+1] ^= 1
	other, err := NewKey()
	must(t, err)
	for name, test := range map[string]struct {
		holds  []byte
		key    Key
		reason string
		kept   int64
	}{
		"it lies":            {lie, c.key, "is altered", 4 * chunk},
		"it stops short":     {c.data[0][:2*chunk+5], c.key, "hung up", 2 * chunk},
		"it has another key": {c.data[0], other, "this run's key", 0},
	} {
		t.Run(name, func(t *testing.T) {
			peer, err := Open(t.Context(), t.TempDir(), nil)
			must(t, err)
			must(t, os.WriteFile(peer.path(c.tables[0].SHA256), test.holds, 0o600))
			d := c.open(t, t.TempDir())
			intake := d.Fill(c.from(c.serve(t, peer)), test.key)
			if reason := awaitSetback(intake); !strings.Contains(reason, test.reason) {
				t.Errorf("the reason is %q", reason)
			}
			if wanted := intake.Report(nil).Wanted; len(wanted) != 3 {
				t.Errorf("it wants %v", wanted)
			}
			c.finish(t, d, test.kept)
		})
	}
}

func TestOnlyHoldersOfTheKeyAreServedAndOnlyDuringTheRun(t *testing.T) {
	c := newCargo(t)
	d := c.open(t, t.TempDir())
	address := c.serve(t, d)
	other, err := NewKey()
	must(t, err)
	trusting := other.config()
	trusting.VerifyConnection = nil
	conn, err := (&tls.Dialer{Config: trusting}).DialContext(t.Context(), "tcp", address)
	must(t, err)
	if _, err := io.ReadAll(conn); err == nil || !strings.Contains(err.Error(), "bad certificate") {
		t.Errorf("another key got %v", err)
	}
	_ = conn.Close()

	intake := c.open(t, t.TempDir()).Fill(c.from(address), c.key)
	d.Close(errors.New("the run is over"))
	awaitSetback(intake)
	if reason := awaitSetback(c.open(t, t.TempDir()).Fill(c.from(address), c.key)); !strings.Contains(reason, "refused") {
		t.Errorf("after the run: %s", reason)
	}
}

func TestASlowPeerIsGivenUpButNotOneThatWaitsItself(t *testing.T) {
	frame := append([]byte{0, 0, 0, 1}, 'x')
	for name, test := range map[string]struct {
		eachSecond []byte
		want       error
	}{
		"slow":    {frame, os.ErrDeadlineExceeded},
		"waiting": {append([]byte{0, 0, 0, 0}, frame...), nil},
		"fast":    {append([]byte{0, 0x30, 0, 0}, make([]byte, 3<<20)...), nil},
	} {
		synctest.Test(t, func(t *testing.T) {
			near, far := net.Pipe()
			go func() {
				for range 12 {
					_, _ = far.Write(test.eachSecond)
					time.Sleep(time.Second)
				}
				_ = far.Close()
			}()
			if _, err := io.Copy(io.Discard, &frameReader{peer: &pacedReader{conn: near}, count: func(int64) {}}); !errors.Is(err, test.want) {
				t.Errorf("%s: %v", name, err)
			}
			_ = near.Close()
			time.Sleep(time.Minute)
		})
	}
}

func TestTheProgramGoesOnlyToItsTicket(t *testing.T) {
	program, err := os.Stat("/proc/self/exe")
	must(t, err)
	for shown, want := range map[string]int64{"right": program.Size(), "wrong": 0} {
		near, far := net.Pipe()
		go func() { _ = errors.Join(sendProgram(far, "right"), far.Close()) }()
		_, err := io.WriteString(near, shown)
		must(t, err)
		if got, _ := io.Copy(io.Discard, near); got != want {
			t.Errorf("the %s ticket got %d bytes", shown, got)
		}
	}
}

func TestRoutesAreChains(t *testing.T) {
	got := Route([]Peer{
		{Address: "a", Holds: map[string]bool{"old": true}, Missing: []Piece{{"new", 0, 9}}},
		{Missing: []Piece{{"old", 0, 9}, {"new", 0, 9}}},
		{Address: "c", Missing: []Piece{{"old", 0, 9}, {"new", 0, 9}, {"arm", 0, 9}}},
		{Address: "d", Missing: []Piece{{"new", 5, 9}, {"arm", 0, 9}}},
		{Address: "d", Missing: []Piece{{"arm", 0, 9}}},
	})
	slices.Sort(got[2]["a"])
	want := []map[string][]string{{"d": {"new"}}, {"a": {"new", "old"}}, {"a": {"new", "old"}}, {"c": {"arm"}}, {}}
	if slices.Sort(got[1]["a"]); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}
