package plan

import (
	"maps"
	"slices"

	"ferry/hosts"
	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/node"
)

// recall returns the workers that gave no facts but that the masters remember, and gives them facts from memory.
// The others' plans then stay as they were. A host with any other role must answer.
func (t *Topology) recall(facts []*node.Facts, roster map[string]node.Member) map[*hosts.Host]node.Member {
	absent := map[*hosts.Host]node.Member{}
	for i, host := range t.Cluster.Hosts {
		member, known := roster[host.Name]
		if known && facts[i].Arch == "" && (isOnlyWorker(host) || host.Name == t.Intent.Leaving) {
			absent[host], facts[i] = member, &node.Facts{Cores: member.Cores, Memory: int64(member.Memory) << 20}
		}
	}
	return absent
}

// members is the roster after this plan.
func (p *planner) members(plan *Plan) []node.Member {
	var members []node.Member
	shared := digestOf(p.history.Generation, p.admitted, p.wiring, plan.Sizing.Executor)
	for i, host := range p.Cluster.Hosts {
		share := plan.Sizing.Hosts[i]
		member := node.Member{
			Name: host.Name, Address: p.address[host], Cores: share.Cores, Memory: share.Memory,
			HasBlocks: slices.Contains(share.Daemons, node.DataNode), Revision: digestOf(shared, p.digestSecret.hashOverrides(host.Config))[:16],
		}
		if last, isAbsent := p.absent[host]; isAbsent {
			member.Revision, member.Behind = last.Revision, last.Behind || last.Revision != member.Revision
		}
		members = append(members, member)
	}
	for _, name := range p.Cluster.Removed {
		members = append(members, node.Member{Name: name, Removed: true})
	}
	return members
}

// keepsRoster picks the masters, or the first host where there is none.
func (t *Topology) keepsRoster(host *hosts.Host) bool {
	return host.Has(content.RoleMaster) || len(t.Masters) == 0 && host == t.Cluster.Hosts[0]
}

// behind lists the addresses of the workers that must get no tasks.
func (p *planner) behind() (addresses []string) {
	for _, member := range p.roster {
		if member.Behind {
			addresses = append(addresses, member.Address)
		}
	}
	return addresses
}

// Absent names the hosts that are planned from memory.
func (p *Plan) Absent() (names []string) {
	for _, host := range p.Hosts {
		if host.Absent {
			names = append(names, host.Name)
		}
	}
	return names
}

// RosterProblems refuses to shut out a worker that may hold the only copy of a block.
func (p *Plan) RosterProblems() (problems []error) {
	listed := map[string]bool{}
	for _, host := range p.Hosts {
		listed[host.Name], listed[host.Desired.State.Address] = true, true
	}
	for _, name := range slices.Sorted(maps.Keys(p.Roster)) {
		if member := p.Roster[name]; member.HasBlocks && !listed[name] && !listed[member.Address] && !slices.Contains(p.Cluster.Removed, name) {
			problems = append(problems, fault.Check("%s (%s) holds HDFS blocks, and cluster.toml no longer lists it", name, member.Address).
				Fix("put it back, run 'ferry-install remove %s', and only then delete its lines; that works for a dead host too", name))
		}
	}
	return problems
}
