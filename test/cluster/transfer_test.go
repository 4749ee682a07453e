package cluster

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"ferry/internal/apply"
	"ferry/internal/archive/archivetest"
	"ferry/test/harness"
	"ferry/test/lab"
)

const twoFiles = "[[file]]\npath = \"a.bin\"\n[[file]]\npath = \"b.bin\"\n"

func noise(seed byte, size int) string { return string(archivetest.Noise(seed, size)) }

func TestAnUntrustedBundleTouchesNoHost(t *testing.T) {
	l := lab.New(t, "edge")
	b := fileBundle(t, twoFiles, map[string]string{"a.bin": noise(1, 1<<20), "b.bin": "b"})
	s, other := newSite(l, b), fileBundle(t, "[[file]]\npath = \"c\"\n", map[string]string{"c": "c"})
	sound, err := os.ReadFile(b.tar)
	must(t, err)
	changed := bytes.Clone(sound)
	changed[bytes.Index(sound, []byte(noise(1, 1<<20)))+500_000] ^= 1
	write(t, filepath.Join(b.dir, "changed.tar"), string(changed))
	signature := bytes.LastIndex(sound, []byte("signatures/"))
	write(t, filepath.Join(b.dir, "unsigned.tar"), string(sound[:signature])+strings.Repeat("\x00", 1024))

	s.install(t, "apply", filepath.Join(b.dir, "changed.tar")).Expect(3, "a.bin")
	s.install(t, "apply", filepath.Join(b.dir, "unsigned.tar")).Expect(3, "signature")
	s.install(t, "apply", other.tar).Expect(3)
	s.install(t, "apply", b.tar, "--threshold", "2").Expect(3)
	logins := func() string {
		return s.root(t, "edge", "journalctl --sync; journalctl -u ssh | grep -c Accepted || true")
	}
	if count := logins(); count != "0" {
		t.Errorf("the host saw %s logins", count)
	}
	s.install(t, "apply", b.tar).OK()
	if count := logins(); count != "1" {
		t.Errorf("an install took %s logins, and should take one", count)
	}
}

func TestAnInterruptedTransferResumesAndChangedMediaIsRefused(t *testing.T) {
	l := lab.New(t, "edge")
	second := noise(2, 24<<20)
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(second)))
	b := fileBundle(t, twoFiles, map[string]string{"a.bin": noise(1, 1<<20), "b.bin": second})
	s := newSite(l, b)
	shape := func(action string) {
		harness.Run(t, l.Admin.Command(t.Context(), "tc", "qdisc", action, "dev", "eth0", "root", "tbf", "rate", "40mbit", "burst", "64k", "latency", "50ms")).OK()
	}
	secondArrives := func() {
		eventually(t, time.Minute, func() (bool, any) {
			return s.root(t, "edge", "find /opt/ferry/blobs -type f -size +2M 2>/dev/null || true") != "", "nothing arrived"
		})
	}
	nothingInstalled := func() { s.root(t, "edge", `test ! -e /opt/ferry/current; test -z "$(ls /opt/ferry/store)"`) }
	shape("add")

	// The medium changes after it was verified, in a part that is yet to be sent.
	sound, err := os.ReadFile(b.tar)
	must(t, err)
	offset := int64(bytes.Index(sound, []byte(second)) + len(second) - 10)
	medium, err := os.OpenFile(b.tar, os.O_WRONLY, 0)
	must(t, err)
	defer func() { _ = medium.Close() }()
	cmd := s.command(t, "apply", b.tar)
	must(t, cmd.Start())
	secondArrives()
	_, err = medium.WriteAt([]byte{^sound[offset]}, offset)
	must(t, err)
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 3 {
		t.Errorf("a changed medium gave %s", cmd.ProcessState)
	}
	nothingInstalled()
	_, err = medium.WriteAt(sound[offset:offset+1], offset)
	must(t, err)
	s.root(t, "edge", "rm /opt/ferry/blobs/"+digest+".part") // or the next run would have little left to send

	cmd = s.command(t, "apply", b.tar)
	must(t, cmd.Start())
	secondArrives()
	must(t, cmd.Process.Signal(syscall.SIGSTOP))
	s.install(t, "apply", b.tar).Expect(1, "is being changed by")
	must(t, errors.Join(cmd.Process.Signal(os.Interrupt), cmd.Process.Signal(syscall.SIGCONT)))
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("an interrupt gave %s", cmd.ProcessState)
	}
	nothingInstalled()

	shape("del")
	// Half a file under the right name must not pass for the whole.
	s.root(t, "edge", "cd /opt/ferry/blobs; echo half >"+digest)
	s.install(t, "apply", b.tar).OK()
	if got := s.root(t, "edge", "sha256sum </opt/ferry/current/files/b.bin"); !strings.HasPrefix(got, digest) {
		t.Errorf("b.bin arrived as %s", got)
	}
}

func TestADeltaNeedsItsBase(t *testing.T) {
	l := lab.New(t, "edge", "worker")
	b := fileBundle(t, "[[file]]\npath = \"a.bin\"\n", map[string]string{"a.bin": noise(1, 1<<20), "b.bin": "new"})
	write(t, filepath.Join(b.dir, "bundle.toml"), "name = \"files\"\nversion = \"2\"\n"+twoFiles)
	harness.Bundle(t, b.dir, "build", "--key", "key", "-o", "delta.tar", "--since", b.tar).OK()
	s, delta := newSite(l, b), filepath.Join(b.dir, "delta.tar")

	s.install(t, "apply", delta).Expect(4, "worker: it lacks a.bin", "files 1")
	s.install(t, "apply", b.tar).OK()
	for _, host := range decode[apply.Result](t, s.install(t, "apply", delta, "--json").OK()).Hosts {
		if host.SendBytes != int64(len("new")) {
			t.Errorf("%s was sent %d bytes", host.Name, host.SendBytes)
		}
	}
	s.root(t, "worker", "cd /opt/ferry/current/files; test -s a.bin; grep -q new b.bin")
	s.install(t, "apply").Expect(0, "Nothing changed", "files 2")
	s.install(t, "apply", "--revoked", filepath.Join(b.dir, "key.pub")).Expect(3, "revoked")
}
