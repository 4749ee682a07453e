package machine

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"ferry/internal/drift"
	"ferry/internal/node"
)

// KeepEdits copies what was edited by hand in the configs and units that an activation replaces, and returns
// the copies. It also stores the new release's record, and drops those of releases that are gone.
func (m *Machine) KeepEdits(_ context.Context, desired node.Desired) ([]string, error) {
	next := drift.NewRecord(m.Prefix, &desired, systemFileMode)
	next.Files[m.Prefix.State()] = drift.Written{Target: m.stateTarget()}
	edits, err := m.written().Edits()
	if err != nil {
		return nil, err
	}
	// An edit in a tree that stays in use is not lost, and a unit that is already the new one is no edit.
	unlike, err := next.Edits()
	if err != nil {
		return nil, err
	}
	edits = slices.DeleteFunc(edits, func(edit drift.Finding) bool {
		_, wanted := next.Files[edit.Path]
		return slices.ContainsFunc(next.Trees, func(tree string) bool { return isWithin(edit.Path, tree) }) ||
			wanted && !slices.ContainsFunc(unlike, func(other drift.Finding) bool { return other.Path == edit.Path })
	})
	copies, err := drift.Keep(edits, m.keptFolder())
	if err != nil {
		return nil, err
	}
	err = removeEntries(m.records(), func(name string) bool { return treePattern.MatchString(name) && !exists(m.Prefix.Tree(name)) })
	record, _ := json.Marshal(next)
	// The digest of a short config would help to guess a password in it.
	return copies, errors.Join(err, writeFile(filepath.Join(m.records(), filepath.Base(desired.State.Release)), record, 0o600))
}

// written returns the record of the release in use, or an empty one.
func (m *Machine) written() (record drift.Record) {
	if release, err := os.Readlink(m.Prefix.Current()); err == nil {
		text, _ := os.ReadFile(filepath.Join(m.records(), filepath.Base(release)))
		_ = json.Unmarshal(text, &record)
	}
	return record
}

func (m *Machine) stateTarget() string { return m.Prefix.Current() + "/state.json" }

func (m *Machine) records() string { return string(m.Prefix) + "/written" }

// keptFolder names a new folder for copies of what is about to be replaced.
func (m *Machine) keptFolder() string {
	return string(m.Prefix) + "/kept/" + time.Now().UTC().Format("20060102T150405.000Z")
}

func isWithin(path, folder string) bool { return deepest([]string{folder}, path) != "" }
