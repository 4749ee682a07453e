package cluster

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"ferry/test/harness"
	"ferry/test/lab"
)

// relaySite has four hosts and a bundle with one file for all, and one for the edge alone.
type relaySite struct {
	*site
	digest string
}

const relayPayload = 24 << 20

// sent counts the bytes that leave the admin's machine during some work, in payloads.
func (s *relaySite) sent(t *testing.T, work func()) float64 {
	t.Helper()
	count := func() (bytes float64) {
		_, line, _ := strings.Cut(harness.Run(t, s.Admin.Command(t.Context(), "cat", "/proc/net/dev")).OK().Stdout, "eth0:")
		_, err := fmt.Sscan(strings.Fields(line)[8], &bytes)
		must(t, err)
		return bytes
	}
	before := count()
	work()
	return (count() - before) / relayPayload
}

// empty leaves hosts with nothing but the installer.
func (s *relaySite) empty(t *testing.T, hosts ...string) {
	t.Helper()
	for _, host := range hosts {
		s.root(t, host, "rm -f /etc/profile.d/ferry.sh; find /opt/ferry -mindepth 1 -maxdepth 1 ! -name ferry-install ! -name state.json -exec rm -r {} +")
	}
}

// apply expects an install that sends from least to most payloads, and leaves every host with the file.
func (s *relaySite) apply(t *testing.T, least, most float64, args ...string) (result harness.Result) {
	t.Helper()
	if sent := s.sent(t, func() { result = s.install(t, append([]string{"apply"}, args...)...).OK() }); sent < least || sent > most {
		t.Errorf("the admin's machine sent %.2f payloads, not %.2f to %.2f\n%s", sent, least, most, result)
	}
	for _, host := range s.Hosts {
		if got := s.root(t, host.Name, "sha256sum </opt/ferry/current/files/all.bin; ss -Hltn sport 7070"); got != s.digest+"  -" {
			t.Errorf("%s has another file, or still listens: %s", host.Name, got)
		}
	}
	return result
}

// filter adds a rule for what a host sends, until the test ends.
func (s *relaySite) filter(t *testing.T, host, rule string) {
	t.Helper()
	s.root(t, host, "nft 'table ip site { chain out { type filter hook output priority 0; "+rule+"; }; }'")
	t.Cleanup(func() { s.root(t, host, "nft delete table ip site") })
}

func TestHostsPassSoftwareOn(t *testing.T) {
	all := []string{"edge", "worker1", "worker2", "worker3"}
	l, payload := lab.New(t, all...), noise(1, relayPayload)
	b := fileBundle(t, "[[file]]\npath = \"all.bin\"\n[[file]]\npath = \"edge.bin\"\nroles = [\"edge\"]\n", map[string]string{"all.bin": payload, "edge.bin": "edge"})
	s := &relaySite{newSite(l, b), fmt.Sprintf("%x", sha256.Sum256([]byte(payload)))}
	installer, err := os.Stat(harness.Binary(t, "ferry-install"))
	must(t, err)
	program := float64(installer.Size()) / relayPayload
	damage := "printf x | dd of=/opt/ferry/blobs/" + s.digest + " bs=1M seek=12 conv=notrunc status=none"

	s.apply(t, 1+program, 1.1+3*program, b.tar)
	t.Run("not with relay = false", func(t *testing.T) {
		s.top = "relay = false"
		defer func() { s.top = "" }()
		s.empty(t, all...)
		s.apply(t, 4, 4.2, b.tar)
		s.empty(t, "worker1", "worker2")
		s.root(t, "worker3", damage)
		s.apply(t, 2, 3.1) // with no media, past a holder whose copy is damaged
	})
	t.Run("a new worker needs no media, even if its peer lies", func(t *testing.T) {
		s.empty(t, "worker1")
		s.apply(t, 0.5, 0.7).Expect(0, "worker1 gave up on worker3", "is altered")
		s.empty(t, "worker3")
		s.apply(t, 0, 0.1)
	})
	t.Run("nobody has a sound copy", func(t *testing.T) {
		s.empty(t, "worker3")
		for _, host := range all[:3] {
			s.root(t, host, damage)
		}
		s.install(t, "apply").Expect(4, "worker3: it lacks a sound copy of all.bin")
	})
	t.Run("a blocked port, and a slow peer", func(t *testing.T) {
		s.empty(t, all...)
		s.filter(t, "edge", "tcp sport 7070 drop")
		s.filter(t, "worker2", "tcp sport 7070 limit rate over 300 kbytes/second drop")
		s.apply(t, 2.5, 3.2, b.tar).Expect(0, "worker1 gave up on edge", "worker3 gave up on worker2")
	})
	t.Run("the port is closed everywhere, to the installer too", func(t *testing.T) {
		s.empty(t, all...)
		for _, host := range all {
			s.root(t, host, "rm /opt/ferry/ferry-install")
			s.filter(t, host, "tcp dport 7070 reject with tcp reset")
		}
		s.apply(t, 4+4*program, 4.2+4*program, b.tar).Expect(0, "connection refused")
	})
	t.Run("a peer dies, and later resumes", func(t *testing.T) {
		s.empty(t, all...)
		harness.Run(t, l.Admin.Command(t.Context(), "tc", "qdisc", "add", "dev", "eth0", "root", "tbf", "rate", "80mbit", "burst", "64k", "latency", "50ms")).OK()
		cmd := s.command(t, "apply", b.tar)
		must(t, cmd.Start())
		eventually(t, 15*time.Second, func() (bool, any) {
			return s.root(t, "worker1", "find /opt/ferry/blobs -size +12M 2>/dev/null || true") != "", "nothing arrived"
		})
		s.root(t, "worker1", "kill -9 $(ss -Hltnp sport 7070 | grep -oP 'pid=\\K[0-9]+')")
		if err := cmd.Wait(); err == nil {
			t.Error("apply passed without worker1")
		}
		s.root(t, "worker3", "test -f /opt/ferry/blobs/"+s.digest)
		s.top = "relay = false"
		s.apply(t, 0.01, 0.55, b.tar)
	})
}
