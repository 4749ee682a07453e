package machine

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"

	"ferry/internal/node"
)

// The first release wrote no ownership record, so what it installed is identified by content.
var (
	lockHolderPattern = regexp.MustCompile(`^.+ on .* \(process \d+\) since \d{4}-`)
	auditPattern      = regexp.MustCompile(`^\{("format":\d+,"number":\d+,"sha256":"[0-9a-f]{64}"|"sha256":"[0-9a-f]{64}","entry":)`)
)

// isUnrecordedInstallation looks for the lock file and the audit log or its head, which every
// command that changes a host writes first and which uninstall retains.
func (m *Machine) isUnrecordedInstallation() bool {
	heads, _ := filepath.Glob(m.trailPath("*", trailHead))
	logs, _ := filepath.Glob(m.trailPath("*", trailLog))
	return lockHolderPattern.Match(readStart(m.lockPath())) || m.hasBegunActivation() ||
		slices.ContainsFunc(append(heads, logs...), func(path string) bool { return auditPattern.Match(readStart(path)) })
}

// hasBegunActivation reports whether the prefix's ActivationFiles are Ferry's. KeepEdits writes
// a release's record before the first of them, and Uninstall deletes it after the last.
func (m *Machine) hasBegunActivation() bool {
	records, _ := entries(m.records())
	target, _ := os.Readlink(m.Prefix.State())
	if target == m.stateTarget() || slices.ContainsFunc(slices.Collect(maps.Keys(records)), treePattern.MatchString) {
		return true
	}
	state, _ := m.State()
	return state != nil && treePattern.MatchString(state.Release)
}

// isUnrecordedDirectory identifies a directory in a root that has no record. Its owner must match. Beside an
// unrecorded installation so must its mode or its entries, and elsewhere both, with a service account as the owner.
func isUnrecordedDirectory(ctx context.Context, directory node.ManagedDirectory, hasUnrecordedInstallation bool) bool {
	info, err := os.Stat(directory.Path)
	if err != nil || !info.IsDir() || !hasOwner(ctx, info, directory.Owner) {
		return false
	}
	names, err := listContents(directory.Path)
	entriesMatch := err == nil && !slices.ContainsFunc(names, func(name string) bool { return !directory.MatchesEntry(name) })
	modeMatches := info.Mode()&(fs.ModePerm|fs.ModeSticky) == directory.Mode
	if hasUnrecordedInstallation {
		return modeMatches || entriesMatch
	}
	return directory.Owner != "" && modeMatches && entriesMatch
}

// hasOwner reports whether account owns a file. An empty account is the agent's own.
func hasOwner(ctx context.Context, info fs.FileInfo, account string) bool {
	expected, err := credential(ctx, account, "")
	if expected == nil {
		expected = &syscall.Credential{Uid: uint32(os.Geteuid())}
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return err == nil && ok && stat.Uid == expected.Uid
}
