package apply

import (
	"context"
	"slices"
	"time"

	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/health"
	"ferry/internal/node"
)

// isStale reports whether any of the named daemons runs from another tree than it should.
func isStale(m *fleet.Member, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		tree, running := m.Running[name]
		service := m.State.Service(name)
		return running && service != nil && tree != service.Tree
	})
}

func staleHosts(f *fleet.Fleet, names ...string) []*fleet.Member {
	return slices.DeleteFunc(slices.Clone(f.Members), func(m *fleet.Member) bool { return !isStale(m, names...) })
}

// rollQuorum restarts one host of the three at a time.
func rollQuorum(ctx context.Context, f *fleet.Fleet) error {
	stale := staleHosts(f, quorumWave...)
	if len(stale) > 0 && len(f.Hosting(node.JournalNode)) < 3 {
		return fault.Failed("the journal has one host down, and would stop if another restarted").Fix("bring that host back, or run 'ferry-install restart'")
	}
	for _, m := range stale {
		f.UI.Stepf("Restarting the journal on %s", m.Name)
		if err := startOn(ctx, m, quorumWave...); err != nil {
			return m.Blame(err)
		}
		// The NameNode counts a restarted JournalNode again only from the next segment on.
		if hdfs, err := health.ReadHDFS(ctx, f); err == nil && !hdfs.SafeMode {
			if err := dfsadmin(ctx, f, f.Find(hdfs.Active), "rolling the edit log", "-rollEdits"); err != nil {
				return err
			}
		}
	}
	return nil
}

// rollMasters restarts a standby first, and hands HDFS over to it before it restarts the other.
func rollMasters(ctx context.Context, f *fleet.Fleet) error {
	daemons := append([]string{node.ZKFC}, masterWave...)
	stale, pair := staleHosts(f, daemons...), f.Hosting(node.ZKFC)
	if len(stale) == 0 {
		return nil
	}
	hdfs, err := health.ReadHDFS(ctx, f)
	if len(pair) < 2 || err != nil || hdfs.SafeMode { // there is no service to keep up
		return startWave(ctx, f, daemons, func(m *fleet.Member, name string) bool { return isStale(m, name) })
	}
	if pair[0].Name == hdfs.Active {
		slices.Reverse(pair)
	}
	for i, m := range pair {
		if i == 1 && isStale(m, node.NameNode, node.ZKFC) {
			// The other's failover controller takes a moment to find its NameNode healthy.
			if err := poll(ctx, time.Minute, func() error { return switchNameNode(ctx, f, pair[0]) }); err != nil {
				return err
			}
		}
		if isStale(m, daemons...) {
			f.UI.Stepf("Restarting the master %s", m.Name)
		}
		if err := startOn(ctx, m, daemons...); err != nil {
			return m.Blame(err)
		}
		if err := poll(ctx, safeModeTimeout, func() error { return health.NameNodeReady(ctx, m) }); err != nil {
			return m.Blame(err)
		}
		if err := poll(ctx, registrationTimeout, func() error { return schedulerActive(ctx, f) }); err != nil {
			return err
		}
	}
	return nil
}

func schedulerActive(ctx context.Context, f *fleet.Fleet) (err error) {
	if health.SchedulerRuns(f) {
		_, err = health.ReadScheduler(ctx, f)
	}
	return err
}
