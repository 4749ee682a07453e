package smoke

import (
	"cmp"
	"context"
	"errors"
	"time"

	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/health"
	"ferry/internal/node"
	"ferry/internal/wait"
)

// roomPatience is longer than an idle shell keeps its executors.
const roomPatience = 90 * time.Second

// ErrNoRoom means that other jobs hold the whole cluster.
var ErrNoRoom = fault.Failed("other jobs hold every worker").Fix("run the command again when there is room")

// awaitRoom returns the scheduler's view once some worker has room for an executor.
func awaitRoom(ctx context.Context, f *fleet.Fleet, executor node.Executors) (scheduler *health.Scheduler, err error) {
	err = wait.Until(ctx, roomPatience, time.Second, func() (done bool, err error) {
		if scheduler, err = health.ReadScheduler(ctx, f); err != nil {
			return true, fault.Failed("%w", err).Fix("run 'ferry-install start'")
		}
		err = requireRoom(scheduler, f, executor)
		return !errors.Is(err, ErrNoRoom), err
	})
	return scheduler, err
}

func requireRoom(scheduler *health.Scheduler, f *fleet.Fleet, executor node.Executors) error {
	switch {
	case len(scheduler.Live) == 0:
		if causes := cmp.Or(scheduler.Problems(f), f.Unreachable()); causes != nil {
			return fault.Failed("no worker can run a task:\n%w", causes)
		}
		return fault.Failed("no worker can run a task").Fix("see 'ferry-install status'")
	case len(scheduler.Jobs) == 0 || scheduler.HasRoom(executor.Cores, executor.Memory):
		return nil
	}
	return ErrNoRoom
}
