package preflight

// checkOwnership fails for each path that the plan would write to, and that Ferry did not create.
func checkOwnership(s *subject) {
	prefix := s.plan.Cluster.Prefix
	if err := prefix.RequireUsable(s.Facts.ForeignEntries); err != nil {
		s.findings = append(s.findings, failure("", err))
		return
	}
	for _, path := range s.ForeignPaths(prefix) {
		s.fail("path %s is required, but belongs to something other than this Ferry installation", path).
			fix("move or rename it; for a directory, you can also change prefix, log_dir or data_dirs in cluster.toml")
	}
}
