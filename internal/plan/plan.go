// Package plan works out, with no side effect, what each host should hold and what must change to get there.
package plan

import (
	"cmp"
	"net/netip"
	"slices"

	"ferry/hosts"
	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/node"
	"ferry/internal/sizing"
	"ferry/templates"
)

// Plan is the desired state of a cluster beside its facts.
type Plan struct {
	*Topology
	Bundle  node.BundleID
	History node.History
	Sizing  *sizing.Cluster
	// Secret is what hosts keep, and SparkSecret that with a suffix.
	Secret, SparkSecret string
	// DigestSecret keys the digests over secret settings.
	DigestSecret string
	// Hosts are in the order of cluster.toml.
	Hosts []*Host
	// Latest and Roster are what the hosts remember now. Latest is nil before the first apply.
	Latest *node.State
	Roster map[string]node.Member
}

// Host is one host's part of a plan.
type Host struct {
	*hosts.Host
	Facts    *node.Facts
	Desired  node.Desired
	Share    sizing.Host
	Capacity Capacity
	Ports    []Port
	// AddressProblem says why the host has no usable cluster address.
	AddressProblem *fault.Error
	// Absent marks a worker that is planned from memory, and CatchesUp one that is back after it missed a change.
	Absent, CatchesUp bool

	stopFirst []string
}

type planner struct {
	*Topology
	bundle       node.BundleID
	history      node.History
	address      map[*hosts.Host]string
	absent       map[*hosts.Host]node.Member
	roster       []node.Member
	admitted     []netip.Prefix
	ports        hosts.Ports
	software     *software
	driver       *node.Tree
	digestSecret digestSecret
	fileSystem   node.FileSystem
	// wiring and runtime are as in node.State.
	wiring, runtime string
}

// Make plans a cluster from each host's facts. root identifies the bundle, and newSecret
// is used if no host has a secret yet. Whether the plan can work is for the preflight checks to say.
func (t *Topology) Make(facts []*node.Facts, root, newSecret string) *Plan {
	facts = slices.Clone(facts)
	plan := &Plan{
		Topology: t, Bundle: node.BundleID{Name: t.Release.Name, Version: t.Release.Version, Root: root},
		Latest: node.Latest(states(facts)), Roster: node.Roster(states(facts)),
	}
	plan.History = t.nextHistory(plan.Latest, facts, plan.Bundle)
	p := &planner{Topology: t, bundle: plan.Bundle, history: plan.History, ports: t.Cluster.Ports, absent: t.recall(facts, plan.Roster), driver: t.driver()}
	plan.Sizing = sizing.Size(t.machines(facts), t.yarn())

	var unaddressed map[*hosts.Host]*fault.Error
	p.address, unaddressed = t.addresses(facts, p.absent)
	systemPython := ""
	for _, f := range facts {
		plan.Secret, systemPython = cmp.Or(plan.Secret, f.Secret), cmp.Or(systemPython, f.Python)
	}
	plan.Secret = cmp.Or(plan.Secret, newSecret)
	p.digestSecret = t.findDigestSecret(facts)
	plan.DigestSecret = string(p.digestSecret)
	if t.Cluster.Local {
		p.ports = localPorts(p.ports, facts[0])
	}
	p.admitted = p.admittedNetworks()
	p.software = nameSoftware(t.Cluster.Prefix, t.Release, cmp.Or(systemPython, "/usr/bin/python3"))
	p.wiring = digestOf(p.addressesOf(t.Masters), p.addressesOf(t.Quorum), p.ports, t.Cluster.Scheduler)[:16]
	p.roster = p.members(plan)
	plan.SparkSecret = plan.Secret + "-" + p.secretSuffix()

	values := p.clusterValues(plan)
	p.fileSystem, values.HDFS = p.resolveFileSystem(plan.Latest, facts)
	names := p.software.names
	p.runtime = digestOf(names[content.KindSpark], names[content.KindPython], names[content.KindJDK], p.secretSuffix())[:16]
	for i, host := range t.Cluster.Hosts {
		values.Host = hostFolders(host)
		values.Host.Host, values.Host.Address, values.Host.CatalogDir = plan.Sizing.Hosts[i], p.address[host], t.catalogDir(host)
		values.Host.Hostname, values.Host.KnownAs = facts[i].Hostname, p.knownAs(host, facts[i])
		values.Host.MasterNumber, values.Host.QuorumNumber = slices.Index(t.Masters, host)+1, slices.Index(t.Quorum, host)+1
		_, absent := p.absent[host]
		planned := &Host{
			Host: host, Facts: facts[i], Absent: absent, CatchesUp: !absent && plan.Roster[host.Name].Behind,
			Share: plan.Sizing.Hosts[i], Ports: p.portsOf(host), AddressProblem: unaddressed[host], Capacity: p.capacity(host, values),
		}
		planned.Desired = p.desired(planned, values)
		plan.Hosts = append(plan.Hosts, planned)
	}
	plan.markStops()
	return plan
}

func (t *Topology) machines(facts []*node.Facts) []sizing.Machine {
	machines := make([]sizing.Machine, len(facts))
	for i, host := range t.Cluster.Hosts {
		machines[i] = sizing.Machine{
			Name: host.Name, Cores: cmp.Or(host.Cores, facts[i].Cores), Memory: int(cmp.Or(host.Memory, facts[i].Memory) >> 20),
			Daemons: t.daemons(host), Worker: t.hasDaemons() && host.Has(content.RoleWorker), Edge: t.isEdge(host),
		}
		if t.Cluster.Local {
			// The machine is someone's workstation, so the cluster keeps to a part of it.
			machines[i].Memory = min(machines[i].Memory, max(4096, machines[i].Memory/6))
		}
	}
	return machines
}

func (p *planner) addressesOf(group []*hosts.Host) (all []string) {
	for _, host := range group {
		all = append(all, p.address[host])
	}
	return all
}

// secretSuffix keeps a Spark worker of another version from joining. Where no firewall of Ferry's
// shuts out a worker that is behind, it does that too.
func (p *planner) secretSuffix() string {
	if behind := p.behind(); len(behind) > 0 && !p.firewalled() && !p.yarn() {
		return digestOf(p.software.names[content.KindSpark], behind)[:8]
	}
	return digestOf(p.software.names[content.KindSpark])[:8]
}

func (p *planner) clusterValues(plan *Plan) templates.Values {
	values := templates.Values{
		Cluster: p.Cluster.Name, Bundle: p.bundle, Local: p.Cluster.Local, YARN: p.yarn(), Prefix: p.Cluster.Prefix, Accounts: p.accounts(),
		Ports: p.ports, Secret: plan.SparkSecret, Sizing: plan.Sizing, Catalog: p.catalogValues(),
		Masters: p.addressesOf(p.Masters), Quorum: p.addressesOf(p.Quorum), Workers: p.addressesOf(p.Workers),
		Admitted: append([]string{loopback}, p.addressesOf(p.Cluster.Hosts)...),
	}
	for _, network := range p.Cluster.Allow {
		if network.Addr().Is4() {
			values.Admitted = append(values.Admitted, network.String())
		}
	}
	p.software.describe(p.Release, &values)
	return values
}

func (p *planner) desired(host *Host, values templates.Values) node.Desired {
	desired := node.Desired{State: p.state(host, values), Folders: p.folders(host.Host), SystemFiles: map[string]string{}}
	var links map[string]string
	desired.Trees, links = p.software.trees(p.Topology, host.Host, host.Facts.Arch)
	for _, name := range p.daemons(host.Host) {
		if name == node.Catalog && p.driver != nil {
			desired.Trees = append(desired.Trees, *p.driver)
		}
		service, tree, unit := p.service(host.Host, name, values)
		desired.State.Services = append(desired.State.Services, service)
		desired.Trees = append(desired.Trees, tree)
		if desired.State.Systemd {
			desired.SystemFiles[node.UnitDir+"/"+node.UnitName(name)] = unit
		}
	}
	release := p.release(host.Host, desired.State, links, values)
	desired.Trees, desired.State.Release = append(desired.Trees, release), release.Name
	if p.Cluster.Root {
		desired.SystemFiles[node.ProfilePath] = templates.File("profile.sh", values)
		for _, file := range release.Files {
			if command, ok := sharedCommand(file, host.Facts); ok && desired.State.Submits {
				values.Program = command
				desired.SystemFiles[node.CommandDir+"/"+command] = node.CommandMark + templates.File("command", values)
			}
		}
	}
	return desired
}
