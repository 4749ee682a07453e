package main

import (
	"github.com/spf13/cobra"

	"ferry/internal/apply"
	"ferry/internal/fault"
	"ferry/internal/term"
	"ferry/verify"
)

type uninstallOptions struct {
	clusterFlags
	trail      recordFlags
	purge, yes bool
}

func uninstallCommand(ui *term.UI) *cobra.Command {
	var options uninstallOptions
	cmd := &cobra.Command{
		Use:   "uninstall [--purge-data CLUSTER]",
		Short: "Remove Ferry from every host, and keep the data",
		Long: "Stop the cluster and remove its software, units and firewall table from every host. HDFS, the catalog and the logs stay, and a later\n" +
			"apply takes them up again. --purge-data with the cluster's name deletes them. The audit trail always stays.",
		Example: "  ferry-install uninstall\n  ferry-install uninstall --purge-data prod",
		Args:    cobra.MaximumNArgs(1),
		RunE:    func(cmd *cobra.Command, _ []string) error { return runUninstall(cmd, ui, &options) },
	}
	options.addTo(cmd)
	options.trail.addTo(cmd)
	cmd.Flags().BoolVarP(&options.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&options.purge, "purge-data", false, "also delete all data and logs; needs the cluster's name")
	return cmd
}

func runUninstall(cmd *cobra.Command, ui *term.UI, options *uninstallOptions) error {
	cluster, err := options.load()
	if err != nil {
		return err
	}
	if name := cmd.Flags().Arg(0); name != cluster.Name && (options.purge || name != "") {
		return fault.Input("no host was changed, because the command does not name this cluster").
			Fix("to delete all of its data, run: %s", term.Quote(options.command("uninstall", "--purge-data", cluster.Name)))
	}
	ctx := cmd.Context()
	f, err := connect(ctx, cluster, nil, ui)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := f.RequireOwn(); err != nil {
		return err
	}
	var changes []string
	if err := options.trail.record(ctx, f, nil, func() ([]string, error) {
		changes, err = apply.Uninstall(ctx, f, options.purge, options.yes)
		return changes, err
	}); err != nil {
		return options.remind(err)
	}
	return options.show(ui, map[string]any{"cluster": cluster.Name, "purged": options.purge}, func() {
		for _, change := range changes {
			ui.Printf("%s", change)
		}
		again := options.command("apply", "BUNDLE")
		if cluster.Trust.Signers == "" {
			again = append(again, "--trust", verify.UsualTrustFile)
		}
		ui.Next("to install again", again...)
	})
}
