package apply

import (
	"context"
	"fmt"

	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/machine"
	"ferry/internal/node"
)

// A change of bundle is marked on the hosts from its staging to its end, so that a rollback knows where "back" is.
func unfinishedMark(generation int, rollback bool) string {
	if rollback {
		return fmt.Sprint("rollback to generation ", generation)
	}
	return fmt.Sprint("upgrade to generation ", generation)
}

func (r *run) markUnfinished(ctx context.Context) error {
	if !r.plan.ChangesBundle() {
		return nil
	}
	return r.mark(ctx, unfinishedMark(r.plan.History.Generation, r.plan.History.RolledBack))
}

func (r *run) markFinished(ctx context.Context) error { return r.mark(ctx, "") }

func (r *run) mark(ctx context.Context, text string) error {
	return r.Each(func(_ int, m *fleet.Member) error {
		if m.Unfinished == text {
			return nil
		}
		m.Unfinished = text
		return helper.Mark.Do(ctx, m.Helper, machine.Mark{Name: machine.UnfinishedMark, Text: text})
	})
}

// staysPut reports whether the release that the hosts have is itself the one to go back to: because a
// rollback to it has not finished, or an upgrade from it failed before any host switched.
func staysPut(f *fleet.Fleet, history node.History) bool {
	for _, m := range f.Members {
		if m.Unfinished == unfinishedMark(history.Generation, true) || m.Unfinished == unfinishedMark(history.Generation+1, false) {
			return true
		}
	}
	return history.HDFSUpgrade.RollingBack
}
