package apply

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"ferry/internal/archive"
	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/machine"
	"ferry/internal/plan"
	"ferry/internal/preflight"
)

// Options adjust an apply.
type Options struct {
	// Yes allows running daemons to be restarted without a question.
	Yes              bool
	NoStart, NoSmoke bool
	// Repair mends what differs from the signed bundle and the plan.
	Repair bool
	// Wait is how long running jobs may hold up a change that would break them. InterruptJobs does not wait.
	Wait          time.Duration
	InterruptJobs bool
	// DiscardWrites allows HDFS to be rolled back without a question.
	DiscardWrites bool
}

type run struct {
	Options
	*fleet.Fleet
	topology *plan.Topology
	bundle   *archive.Bundle
	plan     *plan.Plan
	changes  []plan.Changes
	result   *Result
}

func newRun(f *fleet.Fleet, topology *plan.Topology, bundle *archive.Bundle, options Options) *run {
	return &run{Options: options, Fleet: f, topology: topology, bundle: bundle, result: &Result{Seconds: map[string]float64{}}}
}

// Apply makes the cluster run a verified bundle. It returns what it did even with an error.
// Workers that do not answer are left out, and are reported in the error once all else is done.
func Apply(ctx context.Context, f *fleet.Fleet, topology *plan.Topology, bundle *archive.Bundle, options Options) (*Result, error) {
	r := newRun(f, topology, bundle, options)
	if err := r.converge(ctx); err != nil {
		return r.result, err
	}
	return r.result, r.absentees()
}

func (r *run) converge(ctx context.Context) error {
	for _, step := range []struct {
		name string
		do   func(context.Context) error
	}{
		{"check", r.check}, {"lock", r.lock}, {"confirm", r.confirm}, {"stage", r.stage}, {"repair", r.repair},
		{"start_old", r.startOld}, {"await_jobs", r.awaitJobs}, {"back_up", r.backUpCatalog}, {"prepare_hdfs", r.prepareHDFS},
		{"activate", r.activate}, {"start", r.start}, {"settle_hdfs", r.settleHDFS}, {"replicate", r.raiseReplication},
		{"smoke", r.smoke}, {"finish", r.markFinished}, {"prune", r.prune},
	} {
		began := time.Now()
		err := step.do(ctx)
		r.result.Seconds[step.name] = time.Since(began).Round(time.Millisecond).Seconds()
		if err != nil {
			return r.advise(err)
		}
	}
	r.result.Done = true
	return nil
}

func (r *run) survey(ctx context.Context) {
	r.topology.NewDigestSecret = rand.Text() + rand.Text()
	r.plan, r.changes = r.topology.Make(gather(ctx, r.Fleet, r.topology), r.bundle.Root, rand.Text()+rand.Text()), nil
	r.result.Plan, r.result.Bundle, r.result.Secrets = r.plan, r.plan.Bundle, r.Secrets(r.plan.Secret)
	r.UI.RedactSecrets(r.plan.Secret)
	for _, host := range r.plan.Hosts {
		changes := host.Changes()
		if r.NoStart {
			changes.Start, changes.Restart, changes.StopFirst, changes.Reread = nil, nil, nil, false
		}
		r.changes = append(r.changes, changes)
	}
}

func (r *run) changed() bool {
	return slices.ContainsFunc(r.changes, func(c plan.Changes) bool { return !c.None() })
}

func (r *run) check(ctx context.Context) (err error) {
	r.survey(ctx)
	if r.result.Checks, err = Check(ctx, r.Fleet, r.bundle, r.plan, r.changed()); err != nil {
		return err
	}
	for _, warning := range r.result.Checks.Findings(preflight.Warn) {
		r.UI.Warnf("%v", warning)
	}
	if err := r.refusal(r.result.Checks); err != nil {
		return err
	}
	if r.NoStart && (r.plan.BeginsHDFSUpgrade() || r.plan.History.HDFSUpgrade.RollingBack) {
		return fault.Input("HDFS must run to change its version").Fix("leave out --no-start")
	}
	if r.NoStart && slices.ContainsFunc(r.plan.Hosts, func(h *plan.Host) bool { return len(h.Changes().StopFirst) > 0 }) {
		return fault.Input("running daemons must stop for this change, and --no-start would leave them running").Fix("leave out --no-start, or run 'ferry-install stop' first")
	}
	return nil
}

func (r *run) refusal(report preflight.Report) error {
	if failures := report.Without(r.plan.Absent()).Findings(preflight.Fail); len(failures) > 0 {
		return fault.Check("no host was changed, because these checks failed:\n%w", errors.Join(failures...))
	}
	return nil
}

// releaseChecks are those that another admin's work could have turned.
func releaseChecks(p *plan.Plan) preflight.Report {
	return preflight.Only(p, preflight.ReleaseRule, preflight.HDFSDataRule)
}

// lock plans again once other admins are shut out, since one may have finished in the meantime.
func (r *run) lock(ctx context.Context) error {
	if r.changed() || r.Repair {
		silent := len(r.Silent())
		if err := r.Lock(ctx); err != nil {
			return err
		}
		if r.survey(ctx); len(r.Silent()) > silent {
			return r.Unreachable()
		}
		if err := r.refusal(releaseChecks(r.plan)); err != nil {
			return err
		}
	}
	r.result.Changed = r.changed()
	for i, host := range r.plan.Hosts {
		r.result.Hosts = append(r.result.Hosts, Summarize(host, r.changes[i]))
	}
	return nil
}

func (r *run) stage(ctx context.Context) error {
	if err := r.markUnfinished(ctx); err != nil {
		return err
	}
	if err := r.Each(func(i int, m *fleet.Member) error {
		desired, changes := &r.plan.Hosts[i].Desired, r.changes[i]
		if changes.None() {
			return nil
		}
		claim := machine.Claim{Directories: plan.ManagedDirectories(r.Cluster, m.Host), Planned: desired.Folders}
		if err := helper.Claim.Do(ctx, m.Helper, claim); err != nil || !changes.Prepare {
			return err
		}
		return helper.Prepare.Do(ctx, m.Helper, machine.Preparation{
			Accounts: desired.State.Accounts, Folders: desired.Folders, Join: changes.Join, Leave: changes.Leave,
		})
	}); err != nil {
		return err
	}
	return stage(ctx, r.Fleet, r.bundle, r.changes, "")
}
