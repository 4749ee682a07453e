package trail

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"ferry/internal/fault"
)

var edits = map[string]func(lines [][]byte) [][]byte{
	"edit":          func(l [][]byte) [][]byte { l[1] = bytes.Replace(l[1], []byte("first"), []byte("other"), 1); return l },
	"remove first":  func(l [][]byte) [][]byte { return l[1:] },
	"remove middle": func(l [][]byte) [][]byte { return slices.Delete(l, 1, 3) },
	"remove last":   func(l [][]byte) [][]byte { return l[:3] },
	"reorder":       func(l [][]byte) [][]byte { l[1], l[2] = l[2], l[1]; return l },
	"repeat":        func(l [][]byte) [][]byte { return slices.Insert(l, 1, l[0]) },
}

// stillFound shows that neither a new entry nor the new heads hide what audit reports.
func (s *site) stillFound(phrases ...string) {
	s.t.Helper()
	s.audit(fault.CodeCheck, phrases...)
	s.change("afterwards")
	if commands := s.audit(fault.CodeCheck, phrases...).Commands; commands[len(commands)-1].Reason != "afterwards" {
		s.t.Errorf("the new command is not listed last: %+v", commands)
	}
}

func TestTamperingWithOneCopyIsFound(t *testing.T) {
	for name, phrase := range map[string]string{
		"edit": "line 2 of the log was edited", "remove first": "entry 1 was removed", "remove middle": "entries 2 to 3 were removed",
		"remove last": "entry 4 was removed from the end", "reorder": "entry 2 stands after entry 3", "repeat": "out of order",
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "master1", "master2")
			s.change("first", "second")
			s.editLog("master1", edits[name])
			s.stillFound("master1: ", phrase)
		})
	}
}

func TestARecomputedChainIsFound(t *testing.T) {
	for name, edit := range edits {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "master", "worker")
			s.change("first", "second")
			s.editLog("master", edit)
			s.recompute("master")
			s.stillFound("worker: the head is entry 4")
		})
	}
}

func TestOneRecomputedCopyIsOutvoted(t *testing.T) {
	s := newSite(t, "master1", "master2", "worker")
	s.change("first", "second")
	s.editLog("master1", edits["edit"])
	s.recompute("master1")
	s.stillFound("master1: the log differs from another host's copy at entry 2")
	if reason := s.audit(fault.CodeCheck).Commands[0].Reason; reason != "first" {
		t.Errorf("the forged reason %q is listed", reason)
	}
}

func TestRemovedFilesAreFound(t *testing.T) {
	for name, c := range map[string]struct {
		files  [][2]string
		phrase string
	}{
		"one log":      {[][2]string{{"master2", "log.jsonl"}}, "master2: the whole log was removed"},
		"both folders": {[][2]string{{"master1", ""}, {"master2", ""}}, "worker: the head is entry 2"},
		"a head":       {[][2]string{{"worker", "head.json"}}, "worker: the cluster is installed, but the head"},
		"everything":   {[][2]string{{"master1", ""}, {"master2", ""}, {"worker", ""}}, "master1, master2, worker: the cluster is installed"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "master1", "master2", "worker")
			s.change("first")
			for _, file := range c.files {
				s.must(os.RemoveAll(s.path(file[0], file[1])))
			}
			s.stillFound(c.phrase)
		})
	}
}

func TestAWitnessThatWasDownStillTells(t *testing.T) {
	s := newSite(t, "master", "worker")
	s.change("first")
	s.editLog("master", edits["edit"])
	s.recompute("master")
	s.down = []string{"worker"}
	s.change("second")
	s.down = nil
	s.stillFound("rewritten at or before entry 2")
}

func TestEveryChangedByteIsFound(t *testing.T) {
	sound, err := os.ReadFile("testdata/format1/log.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	last := parseChain(sound).last().digest
	for i := 0; i < len(sound); i++ {
		changed := bytes.Clone(sound)
		changed[i] ^= 1 << (i % 8)
		if c := parseChain(changed); len(c.flaws) == 0 && c.digests[last] {
			t.Errorf("byte %d changed unnoticed", i)
		}
	}
}
