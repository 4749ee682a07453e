package faults

import (
	"slices"
	"strings"
	"testing"
)

func TestAFewFaults(t *testing.T) {
	s := newSite(t)
	s.series(t, 0, len(Kinds))

	t.Run("the judges can fail", func(t *testing.T) {
		s.wipe(t)
		outcome := s.Inject(t, s.apply(t, 1), Fault{Kind: KillInstaller, Phase: Staged}, s.timings[0])
		s.everywhere(t, "rm -rf /opt/ferry/{blobs,store,current,state.json}")
		if err := s.Finish(t, s.apply(t, 1), outcome, chatter); err == nil || !strings.Contains(err.Error(), "lacked only") {
			t.Errorf("blobs were sent twice, and the verdict is: %v", err)
		}
		s.everywhere(t, "truncate -s -1 /opt/ferry/current/files/file2")
		if names, err := s.holding(t, s.releases[:]...); err == nil {
			t.Errorf("a release with a short file passed for %s", names)
		}
	})
}

func TestAScheduleFollowsItsSeedAndPairsEveryKindWithEveryPhase(t *testing.T) {
	first := func(seed uint64) (faults []Fault) {
		for fault := range Schedule(seed, 3) {
			if faults = append(faults, fault); len(faults) == len(Kinds)*int(phases) {
				break
			}
		}
		return faults
	}
	if !slices.Equal(first(1), first(1)) || slices.Equal(first(1), first(2)) {
		t.Error("the seed does not decide the schedule")
	}
	seen := map[Fault]bool{}
	for _, fault := range first(1) {
		pair := Fault{Kind: fault.Kind, Phase: fault.Phase}
		if seen[pair] {
			t.Errorf("%s comes twice while %s", fault.Kind, fault.Phase)
		}
		seen[pair] = true
	}
}
