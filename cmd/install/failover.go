package main

import (
	"context"

	"github.com/spf13/cobra"

	"ferry/internal/apply"
	"ferry/internal/content"
	"ferry/internal/fleet"
	"ferry/internal/term"
)

func failoverCommand(ui *term.UI) *cobra.Command {
	var options clusterFlags
	cmd := &cobra.Command{
		Use:               "failover [MASTER]",
		Short:             "Make the standby master, or the one named, the active one",
		Long:              "On a cluster with two masters, make the standby, or MASTER, the active NameNode and scheduler.",
		Example:           "  ferry-install failover\n  ferry-install failover node02",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: options.completeHosts(content.RoleMaster),
	}
	var trail recordFlags
	trail.addTo(cmd)
	return options.operate(cmd, ui, func(ctx context.Context, f *fleet.Fleet) error {
		var active string
		if err := trail.record(ctx, f, nil, func() (changes []string, err error) {
			if active, err = apply.Failover(ctx, f, cmd.Flags().Arg(0)); err == nil {
				changes = []string{active + ": made the active master"}
			}
			return changes, err
		}); err != nil {
			return err
		}
		return options.show(ui, map[string]string{"active": active}, func() {
			ui.Printf("%s is the active master.", active)
			ui.Next("", options.command("status")...)
		})
	})
}
