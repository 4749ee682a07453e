package acceptance

import (
	"fmt"

	"ferry/internal/sizing"
)

// share is how hosts that are alike divide their cores and memory.
type share struct {
	sizing.Host
	Names     []string
	CoresUsed int
	Parts     []part
}

// part is a piece of a host's memory, and its place on a bar of 100.
type part struct {
	Name     string
	MiB      int
	X, Width float64
}

func shares(cluster *sizing.Cluster) []share {
	if cluster == nil || cluster.Executors == 0 {
		return nil
	}
	var all []share
	// Machines of one model report slightly different memory.
	for _, alike := range groupBy(cluster.Hosts, func(h sizing.Host) string {
		return fmt.Sprint(h.Cores, (h.Memory+512)/1024, h.Daemons, h.Executors, h.Edge)
	}) {
		host := alike[0]
		if host.Memory == 0 {
			continue
		}
		s := share{Host: host, CoresUsed: host.Executors * cluster.Executor.Cores}
		for _, h := range alike {
			s.Names = append(s.Names, h.Name)
		}
		used := 0
		add := func(name string, mib int) {
			s.Parts = append(s.Parts, part{name, mib, 100 * float64(used) / float64(host.Memory), 100 * float64(mib) / float64(host.Memory)})
			used += mib
		}
		add("system", host.SystemMemory)
		add("daemons", host.DaemonMemory)
		add("drivers", sizing.Footprint(host.DriverHeap)+host.ApplicationMasters)
		add("executors", host.Executors*cluster.Executor.Memory())
		add("free", max(host.Memory-used, 0))
		all = append(all, s)
	}
	return all
}
