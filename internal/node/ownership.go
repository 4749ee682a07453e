package node

import (
	"path"
	"slices"
	"strings"

	"ferry/internal/fault"
)

// OwnershipFile is the record, in the prefix, the log directory and each data root, of the directories that Ferry created there.
const OwnershipFile = ".ferry-owned"

// ManagedDirectory is a directory that Ferry creates for a daemon or for jobs.
type ManagedDirectory struct {
	Folder
	// Root is the configured directory that contains Path and the OwnershipFile that lists it.
	Root string
	// Patterns match the names of the entries that Ferry and its daemons write. No other entry is deleted.
	Patterns []string
}

// MatchesEntry reports whether Ferry or a daemon writes an entry with this name.
func (d ManagedDirectory) MatchesEntry(name string) bool {
	return slices.ContainsFunc(d.Patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

// ActivationFiles lists the files and links in the prefix that an activation replaces.
func (p Prefix) ActivationFiles() []string {
	return []string{p.Current(), p.State(), p.Secret(), p.DigestSecret(), p.Installer()}
}

// RequireUsable fails if foreignEntries, from Installed, is not empty.
func (p Prefix) RequireUsable(foreignEntries []string) error {
	if len(foreignEntries) == 0 {
		return nil
	}
	const maxListed = 8
	names := strings.Join(foreignEntries[:min(len(foreignEntries), maxListed)], ", ")
	if len(foreignEntries) > maxListed {
		names += ", ..."
	}
	return fault.Check("prefix %s is not a Ferry installation, and contains files that Ferry did not create: %s", p, names).
		Fix("correct the prefix; a new installation needs a directory that is empty or does not exist")
}
