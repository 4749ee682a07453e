//go:build matrix

package faults

import (
	"fmt"
	"testing"
	"time"

	"ferry/test/harness"
)

func TestAHundredFaults(t *testing.T) {
	s := newSite(t)
	for seed := uint64(1); seed <= 4; seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { s.series(t, seed, 25) })
	}
}

func TestAHolderWhoseLinkIsCutFreesTheLockAfterAMinute(t *testing.T) {
	s := newSite(t)
	s.wipe(t)
	harness.Run(t, s.apply(t, 1)).OK()
	harness.Run(t, s.Admin.Command(t.Context(), "tc", "qdisc", "add", "dev", "eth0", "root", "tbf", "rate", "8mbit", "burst", "64k", "latency", "50ms")).OK()
	before := marks(s.Hosts[0])
	holder := start(t, s.apply(t, 2))
	awaitPhase(s.Hosts[0], before, Receiving, holder.ended)
	Cut(t, s.Admin)
	cut := time.Now()

	second := func() harness.Result {
		return harness.Run(t, s.command(t, s.Outsider, "apply", "--yes", s.releases[2].path))
	}
	second().Expect(1, "is being changed by")
	await(t, 80*time.Second, "the lock", func() bool {
		time.Sleep(2 * time.Second)
		return second().Code == 0
	})
	// The last heartbeat may have come ten seconds before the cut.
	if waited := time.Since(cut); waited < 50*time.Second {
		t.Errorf("the holder lost its lock after only %s", waited)
	} else {
		t.Logf("the second admin finished %s after the cut", waited.Round(time.Second))
	}
	if _, err := s.holding(t, s.releases[2]); err != nil {
		t.Error(err)
	}
}
