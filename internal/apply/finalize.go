package apply

import (
	"context"
	"errors"

	"ferry/internal/archive"
	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/health"
	"ferry/internal/node"
	"ferry/internal/plan"
)

// Finalize makes an upgrade of Hadoop final, and so frees the blocks that HDFS kept for a rollback.
// It reports whether there was one.
func Finalize(ctx context.Context, f *fleet.Fleet, topology *plan.Topology, bundle *archive.Bundle, options Options) (bool, error) {
	upgrade := f.Latest().History.HDFSUpgrade
	if upgrade.RollingBack {
		return false, fault.Check("HDFS has not finished its rollback to Hadoop %s", upgrade.From).Fix("run 'ferry-install rollback' again")
	}
	if len(f.Hosting(node.NameNode)) == 0 {
		return false, f.Unreachable()
	}
	hdfs, err := health.RequireHDFS(ctx, f)
	if err != nil {
		return false, err
	}
	if hdfs.Upgrade == nil && !upgrade.Pending() {
		return false, nil
	}
	if !options.Yes {
		if err := Confirm(f.UI, "After this, HDFS cannot go back to the Hadoop that it had.", unconfirmed("the end of the upgrade")); err != nil {
			return false, err
		}
	}
	if err := f.Lock(ctx); err != nil {
		return false, err
	}
	r := newRun(f, topology, bundle, Options{})
	if err := r.check(ctx); err != nil {
		return false, err
	}
	if r.changed() {
		return false, fault.Check("the cluster is not yet as its release and cluster.toml say").Fix("run 'ferry-install apply' first")
	}
	if hdfs.Upgrade != nil {
		if err := dfsadmin(ctx, f, f.Find(hdfs.Active), "finalizing HDFS's upgrade", "-rollingUpgrade", "finalize"); err != nil {
			return false, err
		}
	}
	_, err = settle(ctx, f, topology, bundle)
	return true, errors.Join(err, r.absentees())
}

// settle has the hosts forget HDFS's upgrade. That restarts nothing.
func settle(ctx context.Context, f *fleet.Fleet, topology *plan.Topology, bundle *archive.Bundle) (*plan.Plan, error) {
	topology.Intent.Settled = true
	r := newRun(f, topology, bundle, Options{NoStart: true})
	for _, step := range []func(context.Context) error{r.check, r.lock, r.stage, r.activate} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return r.plan, nil
}
