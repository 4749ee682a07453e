package trail

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"ferry/internal/fault"
)

func TestHostsThatWereDownCatchUp(t *testing.T) {
	s := newSite(t, "master1", "master2", "worker1", "worker2")
	s.change("a")
	s.down = []string{"master1", "worker1"}
	s.change("b")
	s.audit(fault.CodeOK, "master1 was not checked")
	s.down = nil
	s.audit(fault.CodeOK, "master1, worker1: has missed the newest entries")

	// The only log at hand is behind, so continuing it would fork the chain.
	s.down = []string{"master2"}
	s.change("c")
	s.audit(fault.CodeFailed, "goes on to entry 4 on master2")
	s.down = nil
	s.change("d")
	report := s.expect("a", "b", "c", "d")
	if len(report.Notes) > 0 || len(report.Witnesses) != 4 || !bytes.Equal(s.log("master1"), s.log("master2")) {
		t.Errorf("not all have caught up: %+v", report)
	}
	if absent := report.Commands[1].Absent; !slices.Equal(absent, []string{"master1", "worker1"}) {
		t.Errorf("absent: %v", absent)
	}
}

func TestEntriesWaitForTheOnlyMaster(t *testing.T) {
	s := newSite(t, "master", "worker1", "worker2")
	s.change("a")
	s.down = []string{"master"}
	s.change("b")
	s.down = []string{"worker2"}
	s.expect("a", "b")
	s.change("c")
	s.down = nil
	s.change("d") // worker2 comes back with entries that the log has by now
	report := s.expect("a", "b", "c", "d")
	if b := report.Commands[1]; !slices.Equal(b.Entries, []int{3, 4}) || !slices.Equal(b.WaitedOn, []string{"worker1"}) || report.Entries != 8 {
		t.Errorf("%+v", report)
	}
	if left, _ := filepath.Glob(s.path("*", "waiting/*")); left != nil {
		t.Errorf("left %v", left)
	}
}

func TestNewAndRebuiltMastersGetTheWholeLog(t *testing.T) {
	s := newSite(t, "edge", "worker")
	s.change("a")
	if keepers := s.expect("a").Keepers; !slices.Equal(keepers, []string{"edge"}) {
		t.Errorf("with no master the log is on %v", keepers)
	}
	s.names = []string{"master1", "master2", "edge", "worker"}
	s.change("b")
	s.names = []string{"master1", "master2", "worker"}
	s.must(os.RemoveAll(filepath.Join(s.dir, "master1")))
	s.audit(fault.CodeOK, "master1: holds nothing")
	s.down = []string{"master2"}
	s.change("c")
	s.down = nil
	s.change("d")
	s.down = []string{"master2"}
	s.expect("a", "b", "c", "d")
}

func TestTheOnlyLogIsLostWithItsDiskUnlessRestored(t *testing.T) {
	s := newSite(t, "master", "worker")
	s.change("a")
	saved := s.log("master")
	s.must(os.RemoveAll(filepath.Join(s.dir, "master")))
	s.audit(fault.CodeCheck, "the whole log was removed or lost")
	s.must(os.MkdirAll(s.path("master", ""), 0o700))
	s.write("master", "log.jsonl", saved)
	s.change("b")
	s.expect("a", "b")

	s.must(os.RemoveAll(filepath.Join(s.dir, "master")))
	s.stillFound("the whole log was removed or lost")
}

func TestATornLineIsNoTampering(t *testing.T) {
	s := newSite(t, "master", "worker")
	s.change("a")
	s.write("master", "log.jsonl", append(s.log("master"), "{\"sha256\":\"12\x00\x00"...))
	s.audit(fault.CodeOK, "cut short")
	s.change("b")
	s.write("master", "log.jsonl", bytes.TrimSpace(s.log("master")))
	s.change("c")
	s.expect("a", "b", "c")

	log := s.log("master")
	s.write("master", "log.jsonl", log[:len(log)-20]) // the heads know that this line was whole
	s.stillFound("entry 6 was removed from the end")
}

func TestAHostOfAnotherClusterIsLeftAlone(t *testing.T) {
	s := newSite(t, "master", "worker")
	s.must(os.MkdirAll(filepath.Join(s.dir, "worker"), 0o755))
	s.must(os.WriteFile(filepath.Join(s.dir, "worker/state.json"), []byte(`{"cluster":"test","release":"release-0123456789abcdef"}`), 0o644))
	f := s.connect()
	defer f.Close()
	s.must(Record(t.Context(), f, Request{}, func() ([]string, error) { return nil, f.Lock(t.Context()) }))
	s.audit(fault.CodeOK, "belongs to cluster test")
	if _, err := os.Stat(filepath.Join(s.dir, "worker/audit")); err == nil {
		t.Error("it was written to")
	}
}

func TestFormat1StaysReadable(t *testing.T) {
	s := newSite(t, "master")
	s.must(os.CopyFS(s.path("master", ""), os.DirFS("testdata/format1")))
	s.change("today")
	first := s.expect("CHG-1", "CHG-2 refused", "today").Commands[0]
	if first.Bundle.Version != "2027.01" || first.Signers[0].Principals[0] != "builder@example.org" || first.Logins[0].From != "192.0.2.100" || first.Admin.String() != "admin@desk" {
		t.Errorf("%+v", first)
	}

	last := parseChain(s.log("master")).last()
	s.write("master", "log.jsonl", append(s.log("master"), seal(entry{Format: Format + 1, Number: last.Number + 1, Previous: last.digest}).line...))
	s.audit(fault.CodeFailed, "newer Ferry")
}
