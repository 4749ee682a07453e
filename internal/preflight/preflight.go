// Package preflight judges whether hosts can carry out a plan. Each check is a pure function of the facts.
package preflight

import (
	"errors"
	"fmt"
	"slices"

	"ferry/internal/fault"
	"ferry/internal/plan"
)

// Status is a check's verdict.
type Status string

// Only a failure stops an apply.
const (
	Pass Status = "pass"
	Warn Status = "warn"
	Fail Status = "fail"
)

// Check is one finding on one host.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail,omitempty"`
	Remedy string `json:"remedy,omitempty"`
}

// HostReport has every check of one host.
type HostReport struct {
	Name      string  `json:"name"`
	Reachable bool    `json:"reachable"`
	Checks    []Check `json:"checks"`
}

// Report covers a cluster.
type Report struct {
	Hosts []HostReport `json:"hosts"`
}

// Network holds what only contact with the hosts can tell, by host name.
type Network struct {
	// Unreachable says why the admin could not reach a host.
	Unreachable map[string]error
	// Blocked maps a host to the Probes' targets that it could not reach, and why.
	Blocked map[string]map[string]string
	// Lacking says which file a host needs that neither the bundle nor another host has.
	Lacking map[string]error
}

// subject is the host under a check, which adds what it finds.
type subject struct {
	*plan.Host
	plan     *plan.Plan
	network  Network
	findings []Check
}

// Rule is the definition of one check. Callers select rules by identifier, so an unknown check does not compile.
type Rule struct {
	name string
	run  func(*subject)
}

// The rules that callers pass to Only.
var (
	ReleaseRule   = Rule{"release", release}
	MemoryRule    = Rule{"memory", memory}
	ExecutorsRule = Rule{"executors", executors}
	SpaceRule     = Rule{"space", space}
	HDFSDataRule  = Rule{"hdfs-data", storage}
	NamesRule     = Rule{"names", names}
)

var checks = []Rule{
	{"architecture", architecture}, {"glibc", glibc}, {"libraries", libraries}, {"python", systemPython},
	{"cluster", membership}, ReleaseRule, {"roles", roles}, {"users", users}, {"accounts", checkAccounts}, MemoryRule, ExecutorsRule, {"swap", swap}, {"open-files", openFiles}, {"clock", clock},
	SpaceRule, {"mounts", mounts}, {"ownership", checkOwnership}, HDFSDataRule,
	NamesRule, {"ports", ports}, {"firewall", firewall}, {"reachability", reachability},
}

// Run applies every check to every host.
func Run(p *plan.Plan, network Network) Report { return run(p, network, checks) }

// Only applies the given rules to every host.
func Only(p *plan.Plan, rules ...Rule) Report { return run(p, Network{}, rules) }

func run(p *plan.Plan, network Network, rules []Rule) Report {
	var report Report
	for _, host := range p.Hosts {
		result := HostReport{Name: host.Name, Reachable: network.Unreachable[host.Name] == nil}
		if !result.Reachable {
			result.Checks = []Check{failure("ssh", network.Unreachable[host.Name])}
			report.Hosts = append(report.Hosts, result)
			continue
		}
		for _, check := range rules {
			s := subject{Host: host, plan: p, network: network}
			check.run(&s)
			if len(s.findings) == 0 {
				s.findings = []Check{{Status: Pass}}
			}
			for _, finding := range s.findings {
				finding.Name = check.name
				result.Checks = append(result.Checks, finding)
			}
		}
		report.Hosts = append(report.Hosts, result)
	}
	return report
}

// Without returns a report that lacks some hosts.
func (r Report) Without(names []string) Report {
	return Report{slices.DeleteFunc(slices.Clone(r.Hosts), func(host HostReport) bool { return slices.Contains(names, host.Name) })}
}

// speaksForCluster picks the host on which the problems of the cluster as a whole are shown.
// They can be judged only if each host has given its facts or is planned from memory.
func (s *subject) speaksForCluster() bool {
	first := slices.IndexFunc(s.plan.Hosts, func(h *plan.Host) bool { return !h.Absent })
	return first >= 0 && s.Host == s.plan.Hosts[first] && s.knowsAllHosts()
}

func (s *subject) knowsAllHosts() bool { return len(s.network.Unreachable) <= len(s.plan.Absent()) }

// Findings returns the checks with a status as errors that name hosts, cause and remedy. Hosts with the same finding share one.
func (r Report) Findings(status Status) []error {
	var found fault.ByHost
	for _, host := range r.Hosts {
		for _, check := range host.Checks {
			if check.Status == status {
				found.Add(host.Name, fault.Check("%s", check.Detail).Fix("%s", check.Remedy))
			}
		}
	}
	return found.Problems()
}

func failure(name string, err error) Check {
	if known, ok := errors.AsType[*fault.Error](err); ok && known.Error() == err.Error() {
		return Check{name, Fail, known.Cause.Error(), known.Remedy}
	}
	return Check{Name: name, Status: Fail, Detail: err.Error()}
}

func (s *subject) fail(format string, args ...any) *Check { return s.add(Fail, format, args) }

func (s *subject) warn(format string, args ...any) *Check { return s.add(Warn, format, args) }

func (s *subject) add(status Status, format string, args []any) *Check {
	s.findings = append(s.findings, Check{Status: status, Detail: fmt.Sprintf(format, args...)})
	return &s.findings[len(s.findings)-1]
}

func (c *Check) fix(format string, args ...any) { c.Remedy = fmt.Sprintf(format, args...) }
