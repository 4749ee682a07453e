package main

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"ferry/internal/acceptance"
	"ferry/internal/apply"
	"ferry/internal/cli"
	"ferry/internal/fault"
	"ferry/internal/term"
)

const goesOn = "run the same command again, and it goes on from where it stopped"

// changeFlags are shared by the commands that go through the plan.
type changeFlags struct {
	targetFlags
	trail recordFlags
	apply.Options
}

func (c *changeFlags) addChangeFlags(cmd *cobra.Command, yes string) {
	c.trail.addTo(cmd)
	cmd.Flags().BoolVarP(&c.Yes, "yes", "y", false, yes)
}

func (c *changeFlags) addJobFlags(cmd *cobra.Command) {
	cmd.Flags().DurationVar(&c.Wait, "wait", time.Hour, "how long running jobs may hold the change up, as a `DURATION` such as 30m")
	cmd.Flags().BoolVar(&c.InterruptJobs, "interrupt-jobs", false, "do not wait for running jobs")
}

type applyOptions struct {
	changeFlags
	report string
}

func applyCommand(ui *term.UI) *cobra.Command {
	var options applyOptions
	cmd := &cobra.Command{
		Use:   "apply [BUNDLE]",
		Short: "Install or upgrade to a bundle, or apply a changed cluster.toml",
		Long: "Verify the bundle, check every host, send each what it lacks, start or restart the daemons in a safe\n" +
			"order and run the smoke tests. With no BUNDLE it uses the one that the hosts hold. It is safe to repeat.",
		Example: "  ferry-install apply analytics.tar --trust allowed_signers\n" +
			"  ferry-install apply --reason CHG-1042 --report accepted.html analytics-2.tar\n" +
			"  ferry-install apply --local analytics.tar --trust allowed_signers",
		SuggestFor:  []string{"install", "deploy", "upgrade", "update"},
		Annotations: cli.AfterInterrupt(goesOn),
	}
	options.addChangeFlags(cmd, "restart running daemons without asking")
	options.addJobFlags(cmd)
	options.addUpgradeFlags(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&options.NoStart, "no-start", false, "install and configure, but start nothing")
	flags.BoolVar(&options.NoSmoke, "no-smoke", false, "leave out the smoke tests")
	flags.BoolVar(&options.Repair, "repair", false, "mend the files that 'status --deep' names")
	flags.StringVar(&options.report, "report", "", "write an HTML acceptance report to `FILE`")
	checkOutputFirst(cmd, &options.report, acceptance.OutputKind)
	return options.onTarget(cmd, ui, nil, func(ctx context.Context, t target) error { return runApply(ctx, ui, t, &options) })
}

func runApply(ctx context.Context, ui *term.UI, t target, options *applyOptions) error {
	if t.bundle == nil {
		return errors.Join(t.fleet.Unreachable(), fault.Input("the hosts hold no bundle yet").Fix("name one: ferry-install apply BUNDLE"))
	}
	report, err := startReport(options, t)
	if err != nil {
		return err
	}
	result, err := options.apply(ctx, t)
	return errors.Join(err, report.finish(ui, result, err), options.showResult(ui, result, func() { options.conclude(ui, t, result) }))
}

func (c *changeFlags) apply(ctx context.Context, t target) (result *apply.Result, err error) {
	t.fleet.UI.Stepf("Checking the hosts")
	err = c.trail.record(ctx, t.fleet, t.verified, func() ([]string, error) {
		result, err = apply.Apply(ctx, t.fleet, t.Topology, t.bundle, c.Options)
		return result.Changes(), err
	})
	return result, err
}

// showResult shows an apply that got to its end or to its smoke tests, and calls conclude after the former.
func (c *changeFlags) showResult(ui *term.UI, result *apply.Result, conclude func()) error {
	if !result.Done && result.Smoke == nil {
		return nil
	}
	return c.show(ui, result, func() {
		printChanges(ui, result.Hosts)
		for _, host := range slices.Sorted(maps.Keys(result.Repairs)) {
			for _, file := range result.Repairs[host].Mended {
				ui.Printf("%s: mended %s", host, oneLine(file))
			}
			for _, file := range result.Repairs[host].Kept {
				ui.Printf("%s: kept a copy as %s", host, oneLine(file))
			}
		}
		if result.Smoke != nil {
			ui.Printf("")
			result.Smoke.Print(ui)
		}
		if result.Pruned > 0 {
			ui.Printf("\nOld releases pruned: %d.", result.Pruned)
		}
		if result.Done {
			conclude()
		}
	})
}

func printChanges(ui *term.UI, hosts []apply.HostChanges) {
	rows := [][]string{{"HOST", "CHANGES"}}
	for _, host := range hosts {
		rows = append(rows, []string{host.Name, host.String()})
	}
	ui.Table(rows)
}

func (o *applyOptions) conclude(ui *term.UI, t target, result *apply.Result) {
	cluster := t.Cluster
	if result.Changed {
		ui.Printf("\nCluster %s has %s.", cluster.Name, result.Bundle)
	} else {
		ui.Printf("\nNothing changed: cluster %s has %s.", cluster.Name, result.Bundle)
	}
	switch upgrade := result.Plan.History.HDFSUpgrade; {
	case o.NoStart:
		ui.Next("to start it", o.trusting("apply")...)
	case upgrade.Pending() && !upgrade.RollingBack:
		ui.Notef("Until the upgrade is final, 'rollback' can return to Hadoop %s.", upgrade.From)
		ui.Next("once you trust Hadoop "+upgrade.To, o.trusting("finalize")...)
	case result.Plan.Latest != nil:
		ui.Next("", o.command("status")...)
	case !cluster.Root:
		ui.Next("to put the commands on your PATH", ".", cluster.Prefix.Current()+"/env.sh")
	case len(cluster.Users) == 0:
		ui.Next("with a [[user]] for each person in "+o.file, o.trusting("apply")...)
	default:
		ui.Notef("Next: users log in to the edge, and run pyspark, spark-sql or spark-submit.")
	}
}
