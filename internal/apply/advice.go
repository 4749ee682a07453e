package apply

import (
	"errors"
	"slices"

	"ferry/internal/fault"
	"ferry/internal/plan"
)

// absentees reports the workers that were left out.
func (r *run) absentees() error {
	var problems []error
	for i, m := range r.Members {
		if r.plan.Hosts[i].Absent {
			problems = append(problems, m.Blame(m.Unreachable))
		}
	}
	if len(problems) == 0 {
		return nil
	}
	return fault.Failed("all other hosts are done, but these workers were left out:\n%w", errors.Join(problems...)).
		Fix("run 'ferry-install apply' when they are back, or 'ferry-install remove HOST' if one is gone for good")
}

// advise says how to go on or back after a failure in the middle of a change.
func (r *run) advise(err error) error {
	if r.plan == nil || r.plan.Latest == nil || !r.result.Changed || fault.CodeOf(err) == fault.CodeInput {
		return err
	}
	const onward = "To go on, mend that and run the command again."
	advice := onward + " To go back, restore cluster.toml and run 'ferry-install apply'."
	switch earlier := r.plan.History.Earlier; {
	case !r.result.Switched:
		advice = "No host has switched, and the cluster still has " + r.plan.Latest.Bundle.String() + ". " + onward
	case r.plan.Intent.Rollback:
		advice = onward
	case len(earlier) > 0 && (r.plan.ChangesBundle() || !slices.ContainsFunc(r.changes, func(c plan.Changes) bool { return c.Activate })):
		advice = onward + " To go back to " + earlier[len(earlier)-1].String() + ", run 'ferry-install rollback'."
	}
	return errors.Join(err, errors.New(advice))
}
