package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/health"
	"ferry/internal/helper"
	"ferry/internal/node"
)

var rolledOnWorkers = []string{node.DataNode, node.SparkWorker, node.NodeManager}

// rollWorkers restarts a few at a time, each batch only once the cluster is whole again.
func rollWorkers(ctx context.Context, f *fleet.Fleet) error {
	if len(staleHosts(f, rolledOnWorkers...)) == 0 {
		return nil
	}
	if err := restartUseless(ctx, f); err != nil {
		return err
	}
	before, err := awaitHDFS(ctx, f)
	if err != nil {
		return err
	}
	batchSize, err := getBatchSize(ctx, f, before)
	if err != nil {
		return err
	}
	stale := staleHosts(f, rolledOnWorkers...)
	done := 0
	for batch := range slices.Chunk(stale, batchSize) {
		var names []string
		for _, m := range batch {
			names = append(names, m.Name)
		}
		done += len(batch)
		f.UI.Stepf("Restarting %s (%d of %d workers)", strings.Join(names, ", "), done, len(stale))
		err := f.Each(func(_ int, m *fleet.Member) error {
			if slices.Contains(batch, m) {
				return restartWorker(ctx, f, m)
			}
			return nil
		})
		if err == nil {
			err = awaitWhole(ctx, f, before)
		}
		if err != nil {
			return errors.Join(err, fmt.Errorf("the restart stopped there; workers that still run as before: %d", len(stale)-done))
		}
	}
	return nil
}

// restartUseless restarts at once the daemons that serve nobody, since their old settings may be why.
func restartUseless(ctx context.Context, f *fleet.Fleet) error {
	var storing, computing []string
	err := poll(ctx, time.Minute, func() (problems error) {
		if hdfs, err := health.ReadHDFS(ctx, f); err == nil {
			storing, problems = hdfs.Live, hdfs.Unreported(f)
		} else if len(f.Hosting(node.NameNode)) > 0 {
			return err
		}
		if scheduler, err := health.ReadScheduler(ctx, f); err == nil {
			computing, problems = scheduler.Live, errors.Join(problems, scheduler.Problems(f))
		} else if health.SchedulerRuns(f) {
			return err
		}
		return problems
	})
	if err == nil || errors.Is(err, helper.ErrLost) {
		return err
	}
	return startWave(ctx, f, rolledOnWorkers, func(m *fleet.Member, name string) bool {
		if name == node.DataNode {
			return isStale(m, name) && !slices.Contains(storing, m.State.Address)
		}
		return isStale(m, name) && !slices.Contains(computing, m.State.KnownAs)
	})
}

func restartWorker(ctx context.Context, f *fleet.Fleet, m *fleet.Member) error {
	if !isStale(m, node.DataNode) {
		return startOn(ctx, m, rolledOnWorkers...)
	}
	// Told so, a DataNode asks its writers to wait for it. One that will not listen is stopped all the same.
	service, old := m.State.Service(node.DataNode), m.Running[node.DataNode]
	if _, err := runBeside(ctx, m, node.DataNode, "ending the DataNode", hdfsCommand(f), "dfsadmin", "-Dipc.client.connect.max.retries=0",
		"-shutdownDatanode", service.Listens, "upgrade"); err == nil {
		_ = poll(ctx, 30*time.Second, func() error {
			installed, err := fleet.Ask(ctx, m, helper.Installed, false)
			if installed.Running[node.DataNode] == old {
				return errors.New("it still runs")
			}
			return err
		})
	}
	if err := startOn(ctx, m, rolledOnWorkers...); err != nil {
		return err
	}
	return poll(ctx, registrationTimeout, func() error { return health.DataNodeReady(ctx, m) })
}

// awaitWhole waits until every worker serves, and no block is missing that was not before. before is nil without HDFS.
func awaitWhole(ctx context.Context, f *fleet.Fleet, before *health.HDFS) error {
	if before != nil {
		if _, err := pollHDFS(ctx, f, registrationTimeout, func(now *health.HDFS) error {
			if lost := now.MissingBlocks - before.MissingBlocks; lost > 0 {
				return fault.Failed("%d HDFS blocks have had no live copy since the restart", lost).Fix("check those workers' disks; 'hdfs fsck /' names the files")
			}
			return now.Problems(f)
		}); err != nil {
			return err
		}
	}
	return awaitWorkers(ctx, f)
}
