package main

import (
	"context"

	"github.com/spf13/cobra"

	"ferry/internal/apply"
	"ferry/internal/fleet"
	"ferry/internal/term"
)

type step = func(context.Context, *fleet.Fleet) error

// transition is what start, stop and restart differ in.
type transition struct {
	name, short string
	steps       []step
	// state is what the cluster is afterwards, and next the command to suggest then.
	state, next string
}

func startCommand(ui *term.UI) *cobra.Command {
	return transition{
		name: "start", short: "Start the daemons that are down, and wait until they serve",
		steps: []step{apply.Start}, state: "running", next: "status",
	}.command(ui)
}

func stopCommand(ui *term.UI) *cobra.Command {
	return transition{
		name: "stop", short: "Stop all daemons until the next start, apply or reboot",
		steps: []step{stopDaemons}, state: "stopped", next: "start",
	}.command(ui)
}

func restartCommand(ui *term.UI) *cobra.Command {
	return transition{
		name: "restart", short: "Stop all daemons and start them again",
		steps: []step{stopDaemons, apply.Start}, state: "running", next: "status",
	}.command(ui)
}

func stopDaemons(ctx context.Context, f *fleet.Fleet) error {
	f.UI.Stepf("Stopping the daemons")
	return apply.Stop(ctx, f)
}

func (t transition) command(ui *term.UI) *cobra.Command {
	var options clusterFlags
	cmd := &cobra.Command{Use: t.name, Short: t.short, Example: "  ferry-install " + t.name + "\n  ferry-install " + t.name + " --local"}
	var trail recordFlags
	trail.addTo(cmd)
	return options.operate(cmd, ui, func(ctx context.Context, f *fleet.Fleet) error {
		if err := trail.record(ctx, f, nil, func() ([]string, error) { return t.run(ctx, f) }); err != nil {
			return err
		}
		return options.show(ui, map[string]string{"cluster": f.Cluster.Name, "state": t.state}, func() {
			ui.Printf("Cluster %s is %s.", f.Cluster.Name, t.state)
			ui.Next("", options.command(t.next)...)
		})
	})
}

func (t transition) run(ctx context.Context, f *fleet.Fleet) (changes []string, err error) {
	if err := f.Lock(ctx); err != nil {
		return nil, err
	}
	for _, step := range t.steps {
		if err := step(ctx, f); err != nil {
			return nil, err
		}
	}
	return []string{t.name + " the daemons"}, f.Unreachable()
}
