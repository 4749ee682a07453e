package apply

import (
	"context"
	"time"

	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/health"
	"ferry/internal/node"
	"ferry/internal/wait"
)

// rollingBackStandby is the master that must wait for the other to roll back, and then copies its namespace.
func rollingBackStandby(f *fleet.Fleet) *fleet.Member {
	for _, m := range f.Hosting(node.NameNode) {
		if m.State.History.HDFSUpgrade.RollingBack && m.State.MasterNumber == 2 {
			return m
		}
	}
	return nil
}

// dropDiscardedBlocks must precede any write after a rollback, because the NameNode hands the discarded
// blocks' numbers out again. Left alone, it would delete them only on a DataNode's second report, hours later.
func dropDiscardedBlocks(ctx context.Context, f *fleet.Fleet) error {
	f.UI.Stepf("Deleting the blocks that the rollback discarded")
	if err := f.Each(func(_ int, m *fleet.Member) error {
		if m.State.Service(node.DataNode) == nil {
			return nil
		}
		if err := reportBlocks(ctx, f, m); err != nil { // which may be its first
			return err
		}
		return reportBlocks(ctx, f, m)
	}); err != nil {
		return err
	}
	if _, err := pollHDFS(ctx, f, safeModeTimeout, func(hdfs *health.HDFS) error {
		if hdfs.DoomedBlocks > 0 {
			return fault.Failed("HDFS has yet to delete %d discarded blocks", hdfs.DoomedBlocks).Fix("run 'ferry-install rollback' again")
		}
		return nil
	}); err != nil {
		return err
	}
	const twoHeartbeats = 6 * time.Second // nothing shows when a DataNode has fetched its orders
	return wait.Sleep(ctx, twoHeartbeats)
}

func reportBlocks(ctx context.Context, f *fleet.Fleet, m *fleet.Member) error {
	asked := time.Now()
	if _, err := runBeside(ctx, m, node.DataNode, "listing the blocks", hdfsCommand(f), "dfsadmin", "-triggerBlockReport", m.State.Service(node.DataNode).Listens); err != nil {
		return err
	}
	return poll(ctx, safeModeTimeout, func() error { return health.DataNodeReported(ctx, m, asked) })
}

// settleHDFS ends a rollback once HDFS serves again. The catalog goes back with it, since its newer tables have lost their files.
func (r *run) settleHDFS(ctx context.Context) error {
	if !r.plan.History.HDFSUpgrade.RollingBack {
		return nil
	}
	if health.CatalogHost(r.Fleet) != nil {
		backups, err := health.CatalogBackups(ctx, r.Fleet)
		if err != nil {
			return err
		}
		if before := newestBackup(backups, upgradeLabel); before != "" {
			if _, err := RestoreCatalog(ctx, r.Fleet, before, true); err != nil {
				return err
			}
		}
	}
	settled, err := settle(ctx, r.Fleet, r.topology, r.bundle)
	if err == nil {
		r.plan = settled
	}
	return err
}
