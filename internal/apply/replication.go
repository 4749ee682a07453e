package apply

import (
	"context"

	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/health"
	"ferry/internal/helper"
	"ferry/internal/node"
	"ferry/internal/rest"
	"ferry/internal/term"
)

// raiseReplication gives files that were written with fewer workers the replication factor that new files get.
func (r *run) raiseReplication(ctx context.Context) error {
	if r.NoStart || len(r.Hosting(node.NameNode)) == 0 {
		return nil
	}
	hdfs, err := health.ReadHDFS(ctx, r.Fleet)
	if err != nil {
		return err
	}
	active := r.Find(hdfs.Active)
	target := min(active.State.Replication, r.plan.Sizing.Replication)
	result, err := helper.RaiseReplication.Call(ctx, active.Helper, rest.ReplicationRequest{Target: target, FreeBytes: hdfs.Free})
	if result.FileCount > 0 {
		r.UI.Stepf("Files raised to %d replicas: %d. HDFS copies their blocks in the background", target, result.FileCount)
	}
	if result.MissingBytes > 0 {
		r.UI.Warnf("existing files were not raised to %d replicas, because HDFS needs %s more free space; add a disk or delete files, then apply again", target, term.Bytes(result.MissingBytes))
	}
	if err != nil {
		return active.Blame(fault.Failed("cannot raise the replication factor of existing files to %d: %w", target, err).
			Fix("if a space quota is exceeded, raise it with 'hdfs dfsadmin -setSpaceQuota'; then run the command again"))
	}
	return nil
}

// getBatchSize returns how many workers restart at once. Unless cluster.toml sets it, each block that has
// two replicas or more retains a live one. hdfs is nil without HDFS.
func getBatchSize(ctx context.Context, f *fleet.Fleet, hdfs *health.HDFS) (int, error) {
	if f.Cluster.Batch > 0 {
		return f.Cluster.Batch, nil
	}
	if hdfs == nil {
		return max(1, len(health.Workers(f))/10), nil
	}
	active := f.Find(hdfs.Active)
	size := active.State.Replication - 1 - len(f.Silent())
	if size <= 1 || hdfs.ShortBlocks > 0 || len(staleHosts(f, rolledOnWorkers...)) == 1 {
		return 1, nil
	}
	if hasFewer, err := helper.HasReplicationBelow.Call(ctx, active.Helper, active.State.Replication); err != nil || hasFewer {
		return 1, active.Blame(err)
	}
	return size, nil
}
