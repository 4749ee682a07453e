package apply

import (
	"context"

	"ferry/internal/fault"
	"ferry/internal/health"
	"ferry/internal/node"
)

// prepareHDFS has the old Hadoop save the image that a rollback returns to.
func (r *run) prepareHDFS(ctx context.Context) error {
	if !r.plan.BeginsHDFSUpgrade() {
		return nil
	}
	hdfs, err := awaitHDFS(ctx, r.Fleet)
	if err != nil {
		return err
	}
	// An attempt that switched no host may be weeks old, and a rollback must not reach back so far.
	if hdfs.Upgrade != nil && len(r.plan.Absent()) == 0 {
		if err := dfsadmin(ctx, r.Fleet, r.Find(hdfs.Active), "ending an earlier attempt", "-rollingUpgrade", "finalize"); err != nil {
			return err
		}
		hdfs.Upgrade = nil
	}
	if hdfs.Upgrade == nil {
		r.UI.Stepf("Saving HDFS's namespace, to be able to roll back")
		// A lone NameNode saves only in safe mode. The job has a process group of its own,
		// so that HDFS is not left in that mode if this command is cut off.
		script := `"$0" dfsadmin -rollingUpgrade prepare`
		if len(r.plan.Masters) == 1 {
			script = `set -m; { "$0" dfsadmin -safemode enter && ` + script + ` || { "$0" dfsadmin -safemode leave; false; }; } >&2 & wait $!`
		}
		if _, err := runBeside(ctx, r.Find(hdfs.Active), node.NameNode, "preparing HDFS's upgrade", "bash", "-c", script, hdfsCommand(r.Fleet)); err != nil {
			return err
		}
	}
	_, err = pollHDFS(ctx, r.Fleet, safeModeTimeout, func(hdfs *health.HDFS) error {
		if hdfs.Upgrade == nil || !hdfs.Upgrade.CanRollBack {
			return fault.Failed("HDFS has not saved an image to roll back to").Fix("see that both NameNodes run, and read the standby's log")
		}
		return nil
	})
	return err
}

// startOld starts the release that the hosts have, where only that can prepare an upgrade.
func (r *run) startOld(ctx context.Context) error {
	if !r.plan.BeginsHDFSUpgrade() {
		return nil
	}
	if err := Start(ctx, r.Fleet); err != nil {
		return err
	}
	r.survey(ctx) // what has just started must stop or restart in its turn
	return r.refusal(releaseChecks(r.plan))
}
