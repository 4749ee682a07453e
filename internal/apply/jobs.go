package apply

import (
	"context"
	"strings"
	"time"

	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/health"
	"ferry/internal/wait"
)

// awaitJobs holds back a change that would take their software or HDFS from running jobs.
func (r *run) awaitJobs(ctx context.Context) error {
	if !r.plan.AwaitsJobs() {
		return nil
	}
	return awaitIdle(ctx, r.Fleet, r.Options, func(scheduler *health.Scheduler) (names []string) {
		for _, job := range scheduler.Jobs {
			names = append(names, job.String())
		}
		return names
	})
}

// awaitIdle waits until busy names nothing. A cluster whose scheduler is stopped runs no jobs.
func awaitIdle(ctx context.Context, f *fleet.Fleet, options Options, busy func(*health.Scheduler) []string) error {
	if options.InterruptJobs || !health.SchedulerRuns(f) {
		return nil
	}
	const remedy = "run the command again later or with a longer --wait; --interrupt-jobs goes on without waiting"
	shown, deadline := "", time.Now().Add(options.Wait)
	return wait.Until(ctx, options.Wait, time.Second, func() (bool, error) {
		var scheduler *health.Scheduler
		if err := poll(ctx, time.Minute, func() (err error) {
			scheduler, err = health.ReadScheduler(ctx, f)
			return err
		}); err != nil {
			return true, fault.Failed("cannot tell whether jobs are running: %w", err).Fix(remedy)
		}
		names := strings.Join(busy(scheduler), "\n  ")
		if names == "" {
			return true, nil
		}
		if left := time.Until(deadline); names != shown && left > 0 {
			f.UI.Stepf("Waiting up to %s for:\n  %s", left.Round(time.Second), names)
		}
		shown = names
		return false, fault.Failed("still running after %s:\n  %s", options.Wait, names).Fix(remedy)
	})
}
