package acceptance

import (
	"slices"

	"ferry/internal/preflight"
)

// result is one check on all hosts.
type result struct {
	Name          string
	Status        preflight.Status
	Passed, Hosts int
	Findings      []finding
}

// finding is a warning or a failure, with the hosts that share it.
type finding struct {
	preflight.Check
	Hosts []string
}

var severity = []preflight.Status{preflight.Pass, preflight.Warn, preflight.Fail}

func worse(a, b preflight.Status) preflight.Status {
	return severity[max(slices.Index(severity, a), slices.Index(severity, b), 0)]
}

func worst(checks []preflight.Check) (status preflight.Status) {
	for _, check := range checks {
		status = worse(status, check.Status)
	}
	return status
}

// results puts the checks with findings first.
func results(report preflight.Report) []result {
	var each []finding
	for _, host := range report.Hosts {
		for _, check := range host.Checks {
			each = append(each, finding{check, []string{host.Name}})
		}
	}
	var all []result
	for _, named := range groupBy(each, func(f finding) string { return f.Name }) {
		r := result{Name: named[0].Name, Hosts: len(groupBy(named, func(f finding) string { return f.Hosts[0] }))}
		for _, alike := range groupBy(named, func(f finding) string { return string(f.Status) + f.Detail + f.Remedy }) {
			shared := finding{Check: alike[0].Check}
			for _, f := range alike {
				shared.Hosts = append(shared.Hosts, f.Hosts...)
			}
			if r.Status = worse(r.Status, shared.Status); shared.Status == preflight.Pass {
				r.Passed += len(alike)
			} else {
				r.Findings = append(r.Findings, shared)
			}
		}
		all = append(all, r)
	}
	slices.SortStableFunc(all, func(a, b result) int { return slices.Index(severity, b.Status) - slices.Index(severity, a.Status) })
	return all
}
