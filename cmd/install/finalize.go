package main

import (
	"context"

	"github.com/spf13/cobra"

	"ferry/internal/apply"
	"ferry/internal/term"
)

func finalizeCommand(ui *term.UI) *cobra.Command {
	var options changeFlags
	cmd := &cobra.Command{
		Use:   "finalize",
		Short: "Make an upgrade of Hadoop final",
		Long: "Make an upgrade of Hadoop final, and free the space that HDFS keeps for a rollback.\n" +
			"After this it cannot go back to the Hadoop that it had.",
		Example: "  ferry-install finalize --reason 'ran for a week'",
		Args:    cobra.NoArgs,
	}
	options.addChangeFlags(cmd, "do not ask")
	return options.onHeld(cmd, ui, func(ctx context.Context, t target) error {
		var finalized bool
		if err := options.trail.record(ctx, t.fleet, t.verified, func() (changes []string, err error) {
			if finalized, err = apply.Finalize(ctx, t.fleet, t.Topology, t.bundle, options.Options); finalized {
				changes = []string{"HDFS: upgrade made final"}
			}
			return changes, err
		}); err != nil {
			return err
		}
		return options.show(ui, map[string]bool{"finalized": finalized}, func() {
			if finalized {
				ui.Printf("HDFS's upgrade is final.")
			} else {
				ui.Printf("HDFS has no upgrade to finalize.")
			}
			ui.Next("", options.command("status")...)
		})
	})
}
