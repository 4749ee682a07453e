package main

import (
	"context"
	"errors"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/smoke"
	"ferry/internal/term"
)

type smokeOptions struct {
	clusterFlags
	size  string
	junit bool
}

func smokeCommand(ui *term.UI) *cobra.Command {
	var options smokeOptions
	cmd := &cobra.Command{
		Use:   "smoke",
		Short: "Run Pi, a groupBy over HDFS and the other smoke tests",
		Long: "Submit small jobs from the edge, on the JVM and in Python, and check their answers. The smoke\n" +
			"jobs of cluster.toml run too. apply ends with the same tests. A failure gives exit code 1.",
		SuggestFor: []string{"test"},
		Example:    "  ferry-install smoke\n  ferry-install smoke --size 4GiB --junit > smoke.xml",
	}
	cmd.Flags().StringVar(&options.size, "size", term.Bytes(smoke.DefaultSize), "the `SIZE` of the groupBy's file")
	cmd.Flags().BoolVar(&options.junit, "junit", false, "print the result as JUnit XML")
	options.operate(cmd, ui, func(ctx context.Context, f *fleet.Fleet) error { return runSmoke(ctx, f, options) })
	cmd.MarkFlagsMutuallyExclusive("json", "junit")
	return cmd
}

func runSmoke(ctx context.Context, f *fleet.Fleet, options smokeOptions) error {
	size, err := humanize.ParseBytes(options.size)
	if err != nil || size == 0 || size > smoke.MaxSize {
		return fault.Input("--size %s is not a size up to %s", options.size, term.Bytes(smoke.MaxSize)).Fix("write it as in 4GiB")
	}
	report, err := smoke.Run(ctx, f, smoke.Options{Size: int64(size)})
	err = errors.Join(err, f.Unreachable())
	switch {
	case report == nil:
		return err
	case options.junit:
		return errors.Join(err, report.WriteJUnit(f.UI.Out))
	}
	return errors.Join(err, options.show(f.UI, report, func() {
		if report.Print(f.UI); err == nil {
			f.UI.Next("", options.command("status")...)
		} else {
			f.UI.Next("to gather the logs", options.command("support")...)
		}
	}))
}
