package apply

import (
	"cmp"
	"context"
	"errors"
	"time"

	"ferry/internal/fleet"
	"ferry/internal/health"
	"ferry/internal/helper"
	"ferry/internal/node"
	"ferry/internal/wait"
)

const (
	registrationTimeout = 3 * time.Minute
	// safeModeTimeout allows for a large cluster's block reports.
	safeModeTimeout = 30 * time.Minute
	pollInterval    = 200 * time.Millisecond
)

// poll repeats check until it passes or a host is lost, and after the timeout returns its last complaint.
func poll(ctx context.Context, timeout time.Duration, check func() error) error {
	return wait.Until(ctx, timeout, pollInterval, func() (bool, error) {
		err := check()
		return err == nil || errors.Is(err, helper.ErrLost), err
	})
}

// pollHDFS polls until the active NameNode's view passes a check, and returns the last view.
func pollHDFS(ctx context.Context, f *fleet.Fleet, timeout time.Duration, check func(*health.HDFS) error) (hdfs *health.HDFS, err error) {
	err = poll(ctx, timeout, func() (err error) {
		if hdfs, err = health.ReadHDFS(ctx, f); err != nil {
			return err
		}
		return check(hdfs)
	})
	return hdfs, err
}

// awaitHDFS waits until every DataNode reports and HDFS takes writes. It returns nil for a cluster without HDFS.
func awaitHDFS(ctx context.Context, f *fleet.Fleet) (*health.HDFS, error) {
	if len(f.Hosting(node.NameNode)) == 0 {
		return nil, nil
	}
	hdfs, err := pollHDFS(ctx, f, registrationTimeout, func(hdfs *health.HDFS) error { return hdfs.Unreported(f) })
	if err != nil || !hdfs.SafeMode {
		return hdfs, err
	}
	f.UI.Stepf("Waiting for HDFS to leave safe mode")
	var hopeless error
	hdfs, err = pollHDFS(ctx, f, safeModeTimeout, func(hdfs *health.HDFS) error {
		// After a rollback, DataNodes have blocks that are newer than the namespace. That is what was asked for.
		if active := f.Find(hdfs.Active); active.State.History.HDFSUpgrade.RollingBack && hdfs.AwaitsForcedExit {
			return dfsadmin(ctx, f, active, "leaving safe mode", "-safemode", "forceExit")
		} else if hdfs.AwaitsAdmin {
			hopeless = hdfs.Problems(f)
			return nil
		}
		return hdfs.Problems(f)
	})
	return hdfs, cmp.Or(err, hopeless)
}

func awaitWorkers(ctx context.Context, f *fleet.Fleet) error {
	if len(health.Workers(f)) == 0 {
		return nil
	}
	return poll(ctx, registrationTimeout, func() error {
		scheduler, err := health.ReadScheduler(ctx, f)
		if err != nil {
			return err
		}
		return scheduler.Problems(f)
	})
}
