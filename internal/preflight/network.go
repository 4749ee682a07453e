package preflight

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ferry/internal/node"
	"ferry/internal/plan"
)

func names(s *subject) {
	if s.AddressProblem != nil {
		s.findings = append(s.findings, failure("", s.AddressProblem))
		return
	}
	if !s.hasDaemons() || len(s.plan.Hosts) == 1 {
		return
	}
	for _, name := range slices.Compact([]string{s.Name, s.Facts.Hostname}) {
		if strings.Contains(name, "_") {
			s.fail("the name %s has an underscore, which Spark and Hadoop reject in addresses", name).fix("rename the host, with a dash instead")
		}
	}
	for _, name := range s.Facts.ReverseNames[s.Desired.State.Address] {
		if strings.Contains(name, "_") {
			s.fail("its address resolves back to %s, whose underscore Spark and Hadoop reject", name).fix("correct that name in DNS or /etc/hosts")
		}
	}
	if state := s.Desired.State; s.Share.Worker && state.KnownAs == s.Name && state.KnownAs != state.Address &&
		slices.ContainsFunc(s.plan.Hosts, func(other *plan.Host) bool { return other.Facts.Arch != "" && len(other.Facts.Resolved[s.Name]) == 0 }) {
		s.fail("YARN on Java 8 will call it %s, which not every host resolves", s.Name).fix("add it to DNS or to every /etc/hosts, or bundle a newer JDK")
	}
	for _, other := range s.plan.Hosts {
		found, address := s.Facts.Resolved[other.Name], other.Desired.State.Address
		if other != s.Host && s.Facts.Hostname == other.Name && other.Facts.Hostname != other.Name {
			s.warn("the machine at %s calls itself %s, which cluster.toml has at %s", s.Desired.State.Address, other.Name, address).
				fix("see whether the two addresses are swapped")
		} else if len(found) > 0 && !slices.Contains(found, address) && other.AddressProblem == nil && other.Host != s.Host.Host {
			s.warn("here %s resolves to %s, and its cluster address is %s", other.Name, strings.Join(found, ", "), address).
				fix("correct DNS or /etc/hosts, unless that is a separate network for SSH")
		}
	}
	if i := slices.IndexFunc(s.plan.Hosts, func(other *plan.Host) bool { return other != s.Host && other.Facts.Hostname == s.Facts.Hostname }); i >= 0 {
		s.warn("%s calls itself %s too", s.plan.Hosts[i].Name, s.Facts.Hostname).fix("give each host its own name, so that logs can be told apart")
	}
}

func ports(s *subject) {
	for _, port := range s.Ports {
		if port.Service == "" {
			if ssh := cmp.Or(s.SSH.Port, 22); port.First <= ssh && ssh <= port.Last {
				s.fail("SSH's port %d lies among the %s ports", ssh, port.Name).fix("move them with %s under [ports]", port.Name)
			}
			continue
		}
		_, ours := s.Facts.Running[port.Service]
		if ours = ours && s.Facts.State != nil && s.Facts.State.Ports[port.Name] == port.First; !ours && slices.Contains(s.Facts.Listening, port.First) {
			s.fail("port %d, which %s needs, is in use", port.First, port.Service).fix("stop what listens there, or set %s under [ports]", port.Name)
		}
	}
}

func firewall(s *subject) {
	cluster := s.plan.Cluster
	if cluster.Root || cluster.SiteFirewall || len(s.plan.Hosts) == 1 || len(s.Ports) == 0 {
		return
	}
	var list []string
	for _, port := range s.Ports {
		text := fmt.Sprint(port.First)
		if port.Last != port.First {
			text += fmt.Sprintf("-%d", port.Last)
		}
		list = append(list, text)
	}
	s.fail("without root Ferry cannot close TCP ports %s, through which anyone could run code or read HDFS", strings.Join(list, ", ")).
		fix(`have the site's firewall admit only the cluster's hosts to them, then write firewall = "site" in cluster.toml`)
}

// Probes lists the host:port pairs that a host must be able to reach.
func Probes(p *plan.Plan, from int) []string {
	var targets []string
	for step := 1; step < len(p.Hosts); step++ {
		to := (from + step) % len(p.Hosts)
		target := p.Hosts[to]
		// Ferry's own table admits a new or returning host only once it has this plan's rules.
		rules := target.Desired.State.Service(node.Firewall)
		stillShut := target.Facts.FirewallUp && (rules == nil || target.Facts.Running[node.Firewall] != rules.Tree)
		if !p.Watches(from, to) || stillShut || target.AddressProblem != nil || target.Facts.Arch == "" {
			continue
		}
		for _, port := range target.Ports {
			targets = append(targets, fmt.Sprintf("%s:%d", target.Desired.State.Address, port.First))
		}
	}
	return targets
}

func reachability(s *subject) {
	blocked := s.network.Blocked[s.Name]
	probes := slices.Sorted(maps.Keys(blocked))
	for _, target := range s.plan.Hosts {
		var numbers []string
		reason := ""
		for _, probe := range probes {
			if number, found := strings.CutPrefix(probe, target.Desired.State.Address+":"); found {
				numbers, reason = append(numbers, number), blocked[probe]
			}
		}
		if len(numbers) > 0 {
			s.fail("it cannot reach %s (%s) on port %s: %s", target.Name, target.Desired.State.Address, strings.Join(numbers, ", "), reason).
				fix("admit the cluster's hosts to those ports in the firewalls on and between them")
		}
	}
}
