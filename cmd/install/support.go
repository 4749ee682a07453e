package main

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"ferry/internal/cli"
	"ferry/internal/fleet"
	"ferry/internal/outfile"
	"ferry/internal/support"
	"ferry/internal/term"
)

type supportOptions struct {
	clusterFlags
	output string
}

type supportReport struct {
	File string `json:"file"`
	*support.Summary
}

func supportCommand(ui *term.UI) *cobra.Command {
	var options supportOptions
	cmd := &cobra.Command{
		Use:   "support",
		Short: "Collect logs, configs and facts from all hosts, without secrets",
		Long: "Collect the end of each log, the configs, units, state, facts, status and audit trail into one\n" +
			"tar.gz. It changes no host. A host that does not answer is noted and left out.",
		Example: "  ferry-install support\n  ferry-install support -o ticket-4711.tar.gz",
	}
	cmd.Flags().StringVarP(&options.output, "out", "o", "", "write to `FILE` (default ferry-support-CLUSTER-TIME.tar.gz)")
	checkOutputFirst(cmd, &options.output, support.OutputKind)
	return options.examine(cmd, ui, func(ctx context.Context, f *fleet.Fleet) error { return runSupport(ctx, f, options) })
}

func runSupport(ctx context.Context, f *fleet.Fleet, options supportOptions) error {
	name := support.NamePrefix + f.Cluster.Name + "-" + time.Now().UTC().Format("20060102-150405")
	report := supportReport{File: cmp.Or(options.output, name+".tar.gz")}
	if err := outfile.CheckDistinct(report.File, options.file, f.Cluster.Trust.Signers); err != nil {
		return err
	}
	file, err := outfile.Create(report.File, support.OutputKind, 0)
	if err != nil {
		return err
	}
	defer file.Discard()
	_ = file.Chmod(0o600) // a stick with FAT has no modes
	f.UI.Stepf("Collecting from the hosts")
	if report.Summary, err = support.Write(ctx, file, f, name, cli.Version); err != nil {
		return err
	}
	if err := file.Commit(); err != nil {
		return err
	}
	if err := report.Incomplete(); err != nil {
		f.UI.Warnf("%v", err)
	}
	defer f.UI.Notef("Next: read it before it leaves the site. Secrets are masked, but logs name users, paths and tables.")
	return options.show(f.UI, report, func() { f.UI.Printf("Wrote %s, with %d files.", report.File, report.Files) })
}
