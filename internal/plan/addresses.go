package plan

import (
	"net/netip"
	"slices"
	"strings"

	"ferry/hosts"
	"ferry/internal/fault"
	"ferry/internal/node"
)

const loopback = "127.0.0.1"

func isIP(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil
}

// addresses settles each host's cluster address. Configs hold only addresses, so a name that
// resolves to loopback on its own host, or has an underscore, or does not resolve at all does no harm.
func (t *Topology) addresses(facts []*node.Facts, absent map[*hosts.Host]node.Member) (map[*hosts.Host]string, map[*hosts.Host]*fault.Error) {
	all := t.Cluster.Hosts
	addresses := map[*hosts.Host]string{}
	if !t.hasDaemons() || len(all) == 1 && !t.Cluster.Root && !t.Cluster.SiteFirewall {
		for _, host := range all {
			addresses[host] = loopback // nothing else may reach ports that no firewall guards
		}
		return addresses, nil
	}
	problems := map[*hosts.Host]*fault.Error{}
	owners := map[string]string{}
	for i, host := range all {
		address, err := addressOf(host, facts[i], facts)
		if member, isAbsent := absent[host]; isAbsent && !isIP(address) {
			address = member.Address
		}
		switch {
		case err != nil:
			problems[host] = err
		case owners[address] != "":
			problems[host] = fault.Check("%s is at %s too", owners[address], address).
				Fix("list each machine once, or give each its own address in cluster.toml")
		case len(all) > 1 && strings.HasPrefix(address, "127."):
			problems[host] = fault.Check("other hosts cannot reach the loopback address %s", address).
				Fix(`set its address on the cluster's network, and keep the way to log in as ssh = "%s"`, address)
		case facts[i].Arch != "" && !strings.HasPrefix(address, "127.") && !slices.Contains(facts[i].Addresses, address):
			problems[host] = fault.Check("%s is not among its own addresses (%s)", address, strings.Join(facts[i].Addresses, ", ")).
				Fix(`set address to one of those, and keep the way to log in as ssh = "%s"`, address)
		}
		addresses[host], owners[address] = address, host.Name
	}
	return addresses, problems
}

// addressOf picks, among a host's own addresses, the one that its name stands for.
func addressOf(host *hosts.Host, own *node.Facts, everyone []*node.Facts) (string, *fault.Error) {
	if isIP(host.Address) || own.Arch == "" { // the latter is a host that was not asked
		return host.Address, nil
	}
	var candidates []string
	for _, facts := range everyone {
		for _, address := range facts.Resolved[host.Address] {
			if slices.Contains(own.Addresses, address) && !slices.Contains(candidates, address) {
				candidates = append(candidates, address)
			}
		}
	}
	if len(candidates) == 0 {
		candidates = own.Addresses
	}
	switch {
	case len(candidates) == 1:
		return candidates[0], nil
	case len(candidates) == 0 && len(everyone) == 1:
		return loopback, nil
	}
	return host.Address, fault.Check("the name %s does not tell which of its addresses (%s) the cluster should use", host.Address, strings.Join(own.Addresses, ", ")).
		Fix(`add address = "..." to this host in cluster.toml`)
}

func (t *Topology) knowsWorkersByName() bool { return t.yarn() && javaMajor(t.Release) < 9 }

// knownAs follows the NodeManager, which registers under the reverse name of its address if there is one.
// From Java 9 on Ferry gives it a hosts file without that name, which other hosts might not resolve.
func (p *planner) knownAs(host *hosts.Host, facts *node.Facts) string {
	if names := facts.ReverseNames[p.address[host]]; p.knowsWorkersByName() && len(names) > 0 {
		return strings.TrimSuffix(names[0], ".")
	}
	return p.address[host]
}
