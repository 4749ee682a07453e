//go:build matrix

package cluster

import (
	"iter"
	"testing"
	"time"

	"ferry/test/faults"
)

func TestTheRealStackOutlivesSeededFaults(t *testing.T) {
	s, l := lineSite(t, "master", "worker", "edge")
	rig := faults.NewRig(t, s.Lab, 6<<30)
	next, stop := iter.Pull(faults.Schedule(7, len(s.Hosts)))
	defer stop()
	timing := faults.Timing{time.Second, 5 * time.Second, time.Second, 50 * time.Millisecond, 8 * time.Second}
	landed, checkFiles := 0, func() {}

	// strike breaks one command that leads from a release to another, and then repeats it.
	strike := func(from, to int, args ...string) {
		t.Helper()
		fault, _ := next()
		args = append(args, "--yes", "--no-smoke")
		outcome := rig.Inject(t, s.command(t, args...), fault, timing)
		t.Logf("release %d to %d, %s: landed %v, exit %d\n%s", from, to, fault, outcome.Landed, outcome.Code, outcome.Output)
		if outcome.Landed {
			landed++
		}
		for _, host := range s.Hosts {
			if got := s.releaseOf(t, host.Name); got != to && (got != from || outcome.Code == 0) {
				t.Fatalf("%s has release %d after exit code %d", host.Name, got, outcome.Code)
			}
		}
		if outcome.Code == 0 && args[0] == "rollback" {
			args = []string{"apply", "--no-smoke"} // another rollback would go further back
		}
		must(t, rig.Finish(t, s.command(t, args...), outcome, 8<<20))
		s.requireRelease(t, to)
		checkFiles()
	}

	strike(0, 1, "apply", l.full(1))
	checkFiles = s.keepFiles(t, "kept")
	s.install(t, "uninstall", "--yes").OK()
	strike(0, 1, "apply", l.full(1))
	// With one release kept, each change of Spark has to send it again.
	s.tail = "[upgrade]\nkeep_releases = 1\n"
	release := 1
	for tries := 0; landed < 8 || release == 1; tries++ {
		if tries == 20 {
			t.Fatalf("only %d faults landed", landed)
		}
		strike(release, 5-release, "apply", l.full(5-release), "--allow-older")
		release = 5 - release
	}
	for tries, goal := 0, landed+2; landed < goal && tries < 3; tries++ {
		strike(4, 5, "apply", l.delta(5))
		strike(5, 4, "rollback", "--discard-writes")
	}
	if landed < 10 {
		t.Errorf("only %d faults landed", landed)
	}
	s.install(t, "status", "--deep", l.full(4)).OK()
	s.install(t, "audit").OK()
}
