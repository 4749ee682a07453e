package preflight

import (
	"maps"
	"slices"

	"ferry/internal/node"
)

// checkAccounts fails for each missing account or group that apply must not create.
func checkAccounts(s *subject) {
	for _, name := range slices.Concat(s.Facts.MissingAccounts, s.Facts.MissingUsers) {
		if err := node.RequireCreatable(name, s.Facts.DirectoryProblem); err != nil {
			s.findings = append(s.findings, failure("", err))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Facts.CanonicalNames)) {
		s.fail("user %s has the canonical name %s on this host, and group membership requires that name", name, s.Facts.CanonicalNames[name]).
			fix("write name = %q in cluster.toml", s.Facts.CanonicalNames[name])
	}
}
