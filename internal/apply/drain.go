package apply

import (
	"context"
	"errors"
	"slices"
	"time"

	"ferry/internal/archive"
	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/health"
	"ferry/internal/helper"
	"ferry/internal/node"
	"ferry/internal/plan"
	"ferry/internal/wait"
)

// drainPatience is how long no block may move. It outlasts the ten minutes after which HDFS gives a silent DataNode up.
const drainPatience = 15 * time.Minute

var errLeaving = errors.New("it is leaving")

// drain has the masters decommission a worker, which itself is left as it is. If that cannot finish, they take it back.
func drain(ctx context.Context, f *fleet.Fleet, topology *plan.Topology, bundle *archive.Bundle, m *fleet.Member, member node.Member, options Options) error {
	reachability := m.Unreachable
	m.Unreachable, m.Installed, topology.Intent.Leaving = errLeaving, node.Installed{}, m.Name
	err := newRun(f, topology, bundle, options).converge(ctx)
	if err == nil {
		err = awaitDrained(ctx, f, member)
	}
	if err == nil && len(f.Hosting(node.ResourceManager)) > 0 {
		err = awaitIdle(ctx, f, options, func(scheduler *health.Scheduler) []string {
			if slices.Contains(scheduler.Draining, member.Address) && reachability == nil {
				return []string{"the containers on " + m.Name}
			}
			return nil
		})
	}
	m.Unreachable, topology.Intent.Leaving = reachability, ""
	if err == nil || ctx.Err() != nil || errors.Is(err, helper.ErrLost) {
		return err
	}
	f.UI.Stepf("Taking %s back into the cluster", m.Name)
	return errors.Join(err, newRun(f, topology, bundle, options).converge(ctx))
}

func awaitDrained(ctx context.Context, f *fleet.Fleet, leaving node.Member) error {
	f.UI.Stepf("Copying the blocks of %s to other workers", leaving.Name)
	left, moved, shown := int64(-1), time.Now(), time.Now()
	for {
		hdfs, err := awaitHDFS(ctx, f)
		if err != nil {
			return err
		}
		if err := lostBlocks(hdfs, leaving); err != nil {
			return err
		}
		datanode, known := hdfs.DataNodes[leaving.Address]
		now := datanode.BlocksLeft
		if !known || datanode.Decommissioned {
			// HDFS lets a dead DataNode go at once, and copies its blocks afterwards. Those that
			// ask for more copies than there are workers stay short for good.
			now = hdfs.ShortBlocks
			if slices.Contains(hdfs.Live, leaving.Address) || now == 0 || hdfs.CopyingBlocks == 0 && now == left && time.Since(moved) > 20*time.Second {
				return nil
			}
		}
		if now != left {
			left, moved = now, time.Now()
		} else if time.Since(moved) > drainPatience {
			return fault.Check("%d blocks of %s have not moved for %s", left, leaving.Name, drainPatience).
				Fix("end the jobs that hold files open there ('hdfs dfsadmin -listOpenFiles -blockingDecommission'), or free space on the other workers")
		}
		if time.Since(shown) > 10*time.Second {
			shown = time.Now()
			f.UI.Stepf("  blocks left: %d", left)
		}
		if err := wait.Sleep(ctx, time.Second); err != nil {
			return err
		}
	}
}
