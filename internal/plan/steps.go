package plan

import (
	"fmt"
	"slices"
	"strings"

	"ferry/internal/node"
)

// sparkDaemons run on Spark's jars, and so cannot be of mixed versions.
var sparkDaemons = []string{node.SparkMaster, node.SparkWorker, node.HistoryServer, node.Catalog}

// differs reports whether any host that takes part in jobs has another value than it should.
func (p *Plan) differs(value func(*node.State) string) bool {
	return slices.ContainsFunc(p.Hosts, func(h *Host) bool {
		return h.Facts.State != nil && !h.CatchesUp && value(h.Facts.State) != value(&h.Desired.State)
	})
}

// SwitchesRuntime reports whether jobs get another Spark, Python or JDK, and so must end first.
func (p *Plan) SwitchesRuntime() bool {
	return p.differs(func(s *node.State) string { return s.Runtime })
}

// Rewires reports whether daemons will look for each other elsewhere, and so cannot restart in turn.
func (p *Plan) Rewires() bool { return p.differs(func(s *node.State) string { return s.Wiring }) }

// BeginsHDFSRollback reports whether all of HDFS must stop. Once the masters have switched, it has.
func (p *Plan) BeginsHDFSRollback() bool {
	return p.History.HDFSUpgrade.RollingBack && slices.ContainsFunc(p.Hosts, func(h *Host) bool {
		return h.Facts.State.Service(node.NameNode) != nil && !h.Facts.State.History.HDFSUpgrade.RollingBack
	})
}

// stopsEverything also covers a journal that must restart while one of its three hosts is down.
func (p *Plan) stopsEverything() bool {
	var down, stale bool
	for _, host := range p.Hosts {
		for _, name := range []string{node.JournalNode, node.ZooKeeper} {
			if service := host.Desired.State.Service(name); service != nil {
				tree, running := host.Facts.Running[name]
				down, stale = down || host.Absent, stale || running && tree != service.Tree
			}
		}
	}
	return down && stale || p.BeginsHDFSRollback()
}

// AwaitsJobs reports whether the change would break running jobs by taking their software or HDFS away.
func (p *Plan) AwaitsJobs() bool {
	return p.SwitchesRuntime() || p.stopsEverything() || p.BeginsHDFSUpgrade() && len(p.Masters) == 1
}

// markStops says which daemons must not run while hosts switch. All others restart in turn afterwards.
func (p *Plan) markStops() {
	rewires, switches, everything := p.Rewires(), p.SwitchesRuntime(), p.stopsEverything()
	for _, host := range p.Hosts {
		for _, service := range host.Desired.State.Services {
			tree, running := host.Facts.Running[service.Name]
			stale := tree != service.Tree && (rewires || switches && slices.Contains(sparkDaemons, service.Name))
			// One that was shut out waits up to minutes before it tries again.
			shutOut := host.CatchesUp && (service.Name == node.SparkWorker || service.Name == node.NodeManager)
			if running && service.Name != node.Firewall && (stale || shutOut || everything) {
				host.stopFirst = append(host.stopFirst, service.Name)
			}
		}
	}
}

// Steps describes, in order, what an apply does to an installed cluster besides writing configs.
func (p *Plan) Steps() (steps []string) {
	if p.Latest == nil {
		return nil
	}
	add := func(happens bool, format string, args ...any) {
		if happens {
			steps = append(steps, fmt.Sprintf(format, args...))
		}
	}
	var together, inTurn []string
	for _, host := range p.Hosts {
		for _, name := range host.Changes().Restart {
			if slices.Contains(host.stopFirst, name) {
				together = append(together, name)
			} else if name != node.Firewall {
				inTurn = append(inTurn, name)
			}
		}
	}
	list := func(names []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", ")
	}
	upgrade := p.History.HDFSUpgrade
	add(p.ChangesBundle(), "Stage %s while %s runs.", p.Bundle, p.Latest.Bundle)
	add(p.AwaitsJobs(), "Wait for running jobs to end.")
	add(p.ChangesBundle() && slices.ContainsFunc(p.Hosts, func(h *Host) bool { return h.Facts.State != nil && h.Facts.State.CatalogDir != "" }), "Back up the catalog.")
	add(p.BeginsHDFSUpgrade(), "Begin HDFS's upgrade from Hadoop %s to %s, which only 'finalize' makes final.", upgrade.From, upgrade.To)
	add(len(together) > 0, "Stop %s, switch all hosts, and start them again.", list(together))
	add(upgrade.RollingBack, "Roll HDFS back to Hadoop %s, discarding all writes since its upgrade began.", upgrade.From)
	add(len(inTurn) > 0, "Restart %s in turn, with health checks between hosts.", list(inTurn))
	add(p.ChangesBundle() && len(p.Kept()) <= len(p.History.Earlier), "Prune the releases beyond the newest %d, unless they are in use.", p.Cluster.KeepReleases)
	for _, host := range p.Hosts {
		add(host.Absent && host.Name != p.Intent.Leaving, "Go on without %s, which does not answer; if it misses a change, it gets no tasks until an apply reaches it.", host.Name)
	}
	return steps
}
