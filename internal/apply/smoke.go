package apply

import (
	"context"
	"errors"

	"ferry/internal/fault"
	"ferry/internal/helper"
	"ferry/internal/machine"
	"ferry/internal/smoke"
)

// smoke is skipped when nothing has changed since the tests last passed.
func (r *run) smoke(ctx context.Context) (err error) {
	edge := smoke.Edge(r.Fleet)
	if r.NoStart || r.NoSmoke || edge == nil || !r.result.Changed && edge.SmokePassed == r.plan.Digest() {
		return nil
	}
	record := func(digest string) error {
		return edge.Blame(helper.Mark.Do(ctx, edge.Helper, machine.Mark{Name: machine.SmokeMark, Text: digest}))
	}
	if err := record(""); err != nil {
		return err
	}
	r.result.Smoke, err = smoke.Run(ctx, r.Fleet, smoke.Options{Size: smoke.DefaultSize, SkipAbsent: true})
	if errors.Is(err, smoke.ErrNoRoom) {
		return errors.Join(fault.Failed("bundle %s is installed, but the smoke tests could not run", r.plan.Bundle).
			Fix("pass --no-smoke to finish without them"), err)
	} else if err != nil {
		return err
	}
	return record(r.plan.Digest())
}
