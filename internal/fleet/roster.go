package fleet

import (
	"slices"

	"ferry/internal/node"
)

func (f *Fleet) states() (states []*node.State) {
	for _, m := range f.Members {
		states = append(states, m.State)
	}
	return states
}

// Latest returns the state of the host that is furthest ahead, or nil if none has one.
func (f *Fleet) Latest() *node.State { return node.Latest(f.states()) }

// Roster returns what the masters remember of each host.
func (f *Fleet) Roster() map[string]node.Member { return node.Roster(f.states()) }

// Silent returns the hosts that did not answer.
func (f *Fleet) Silent() []*Member {
	return slices.DeleteFunc(slices.Clone(f.Members), func(m *Member) bool { return m.Unreachable == nil })
}

// Without returns a view of the fleet from which hosts have been removed. It shares the connections and the lock.
func (f *Fleet) Without(names ...string) *Fleet {
	rest := *f
	rest.Cluster = f.Cluster.Removing(names...)
	rest.Members = slices.DeleteFunc(slices.Clone(f.Members), func(m *Member) bool { return slices.Contains(names, m.Name) })
	return &rest
}

// dropRemoved hangs up on the hosts that have left the cluster but that cluster.toml still lists.
func (f *Fleet) dropRemoved() *Fleet {
	roster, gone := f.Roster(), new(Fleet)
	var names []string
	for _, m := range f.Members {
		if roster[m.Name].Removed {
			f.UI.Stepf("%s was removed from the cluster; delete it from cluster.toml.", m.Name)
			names, gone.Members = append(names, m.Name), append(gone.Members, m)
		}
	}
	gone.Close()
	return f.Without(names...)
}
