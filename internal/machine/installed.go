package machine

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"ferry/internal/fault"
	"ferry/internal/firewall"
	"ferry/internal/node"
)

// Installed describes what Ferry has put on this host.
func (m *Machine) Installed(ctx context.Context) (node.Installed, error) {
	installed := node.Installed{SystemFiles: map[string]string{}}
	var problems [11]error
	installed.OwnsPrefix, installed.ForeignEntries, problems[10] = m.inspectPrefix()
	if len(installed.ForeignEntries) > 0 {
		return installed, nil
	}
	installed.State, problems[0] = m.State()
	installed.Secret, problems[1] = readText(m.Prefix.Secret())
	installed.SmokePassed, problems[2] = readText(m.markPath(SmokeMark))
	installed.Trees, problems[3] = entries(m.Prefix.Store())
	installed.Blobs, problems[4] = entries(m.Prefix.Blobs())
	installed.Running, problems[5] = m.running(ctx)
	installed.ListsRead, problems[6] = readText(m.markPath(ListsMark))
	installed.Unfinished, problems[7] = readText(m.markPath(UnfinishedMark))
	installed.Bundles, problems[8] = m.bundles()
	installed.DigestSecret, problems[9] = readText(m.Prefix.DigestSecret())
	maps.DeleteFunc(installed.Trees, func(tree string, _ bool) bool { return m.isPruned(tree) })
	if target, err := os.Readlink(m.Prefix.Current()); err == nil {
		installed.Current = filepath.Base(target)
	}
	if m.managesSystem {
		installed.FirewallUp = firewall.Up()
		for _, path := range m.systemFiles() {
			text, err := readText(path)
			if err != nil {
				return installed, err
			}
			installed.SystemFiles[path] = text
		}
	}
	return installed, errors.Join(problems[:]...)
}

// State returns nil before the first apply.
func (m *Machine) State() (*node.State, error) {
	text, err := readText(m.Prefix.State())
	if err != nil || text == "" {
		return nil, err
	}
	state := new(node.State)
	if err := json.Unmarshal([]byte(text), state); err != nil {
		return nil, fault.Failed("%s is damaged: %w", m.Prefix.State(), err).Fix("remove that link, and apply the bundle again with --repair")
	}
	if state.Format > node.StateFormat {
		return nil, fault.Failed("%s was written by a newer Ferry", m.Prefix.State()).Fix("use that release's installer; this host has it as %s", m.Prefix.Installer())
	}
	return state, nil
}

// Mark is a note that work is done which leaves no other trace.
type Mark struct{ Name, Text string }

// The marks, which Installed reports.
const (
	SmokeMark      = "smoke-passed"
	UnfinishedMark = "unfinished"
	ListsMark      = "lists-read"
)

// Mark stores a mark.
func (m *Machine) Mark(_ context.Context, mark Mark) error {
	return writeFile(m.markPath(mark.Name), []byte(mark.Text), 0o644)
}

func (m *Machine) markPath(name string) string {
	return filepath.Join(m.Prefix.Run(), filepath.Base(name))
}

func entries(folder string) (map[string]bool, error) {
	list, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	names := make(map[string]bool, len(list))
	for _, entry := range list {
		names[entry.Name()] = true
	}
	return names, err
}
