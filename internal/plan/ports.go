package plan

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"

	"ferry/hosts"
	"ferry/internal/node"
)

// Port is a run of ports that a host may listen on.
type Port struct {
	node.PortRange
	// Name is its key in the [ports] table.
	Name string
	// Service listens on it; jobs do when this is empty.
	Service string
}

func (p *planner) portsOf(host *hosts.Host) []Port {
	var ports []Port
	add := func(service string, names ...string) {
		for _, name := range names {
			ports = append(ports, Port{node.PortRange{First: p.ports[name], Last: p.ports.Last(name)}, name, service})
		}
	}
	for _, daemon := range p.daemons(host) {
		add(daemon, daemonKinds[daemon].ports...)
	}
	worker := slices.Contains(p.Workers, host)
	switch {
	case !p.hasDaemons():
	case p.isEdge(host) || worker && p.yarn(): // in YARN's cluster mode, drivers run on workers
		add("", hosts.JobPorts...)
	case worker:
		add("", "block_manager")
	}
	slices.SortFunc(ports, func(a, b Port) int { return cmp.Compare(a.First, b.First) })
	return ports
}

func (p *planner) firewallRules(host *hosts.Host) node.FirewallRules {
	rules := node.FirewallRules{Allowed: p.admitted, Accounts: p.accounts().Daemons()}
	if slices.Contains(p.daemons(host), node.Pages) {
		rules.Viewers, rules.ViewerPort = p.Cluster.AllowUI, p.ports["pages"]
	}
	if slices.Contains(p.daemons(host), node.SparkMaster) {
		for _, worker := range p.behind() {
			if address, err := netip.ParseAddr(worker); err == nil {
				rules.Behind, rules.SchedulerPort = append(rules.Behind, netip.PrefixFrom(address, address.BitLen())), p.ports["spark_master"]
			}
		}
	}
	for _, port := range p.portsOf(host) {
		rules.Ports = append(rules.Ports, port.PortRange)
	}
	return rules
}

// admittedNetworks lists the inventory and what cluster.toml allows besides.
func (p *planner) admittedNetworks() []netip.Prefix {
	var networks []netip.Prefix
	for _, host := range p.Cluster.Hosts {
		if address, err := netip.ParseAddr(p.address[host]); err == nil {
			networks = append(networks, netip.PrefixFrom(address, address.BitLen()))
		}
	}
	return append(networks, p.Cluster.Allow...)
}

// localPorts keeps the ports of an earlier --local install, or shifts the usual ones until all are free.
func localPorts(usual hosts.Ports, facts *node.Facts) hosts.Ports {
	ports := maps.Clone(usual)
	if facts.State != nil {
		maps.Copy(ports, facts.State.Ports)
		return ports
	}
	for shift := 0; shift < 10000; shift += 1000 {
		busy := false
		for name, port := range usual {
			ports[name] = port + shift
			busy = busy || slices.Contains(facts.Listening, port+shift) && !slices.Contains(hosts.JobPorts, name)
		}
		if !busy {
			return ports
		}
	}
	return usual
}
