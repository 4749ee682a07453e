package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"ferry/internal/apply"
	"ferry/internal/cli"
	"ferry/internal/fleet"
	"ferry/internal/term"
)

func rollbackCommand(ui *term.UI) *cobra.Command {
	var options changeFlags
	cmd := &cobra.Command{
		Use:   "rollback",
		Short: "Return to the previous release and its configs, without media",
		Long: "Return to the bundle that the cluster had before, with the [config] tables that it last ran with.\n" +
			"Hosts, users and ports stay as cluster.toml has them. Going back to another Hadoop discards\n" +
			"all writes to HDFS since its upgrade began, and so needs --discard-writes.",
		Example:     "  ferry-install rollback --reason 'scoring job fails'",
		SuggestFor:  []string{"undo", "revert", "downgrade"},
		Annotations: cli.AfterInterrupt(goesOn),
	}
	options.addChangeFlags(cmd, "restart running daemons without asking")
	options.addJobFlags(cmd)
	cli.OptionalTrustFlags(cmd, &options.trust)
	cmd.Flags().BoolVar(&options.NoSmoke, "no-smoke", false, "leave out the smoke tests")
	cmd.Flags().BoolVar(&options.DiscardWrites, "discard-writes", false, "roll HDFS back without asking, losing all that was written since its upgrade")
	return options.operate(cmd, ui, func(ctx context.Context, f *fleet.Fleet) error { return runRollback(ctx, f, &options) })
}

func runRollback(ctx context.Context, f *fleet.Fleet, options *changeFlags) error {
	refuse := func(err error) error {
		return options.trail.record(ctx, f, nil, func() ([]string, error) { return nil, err })
	}
	previous, err := apply.PreviousRelease(f)
	if err != nil {
		return refuse(err)
	}
	configsDiffer, err := apply.RestoreOverrides(ctx, f, previous)
	if err != nil {
		return refuse(err)
	}
	options.intent.Rollback = true
	t, err := options.held(ctx, f, f.Cluster, previous)
	if err != nil {
		return refuse(err)
	}
	f.UI.Stepf("Going back to %s", previous)
	result, err := options.apply(ctx, t)
	return errors.Join(err, options.showResult(f.UI, result, func() {
		f.UI.Printf("\nCluster %s is back at %s.", f.Cluster.Name, previous)
		if configsDiffer {
			f.UI.Notef("Now restore the [config] tables in %s too, or the next apply brings the newer ones back.", options.file)
			f.UI.Next("to see the difference", options.trusting("plan")...)
		} else {
			f.UI.Next("", options.command("status")...)
		}
	}))
}
