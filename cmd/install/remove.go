package main

import (
	"context"

	"github.com/spf13/cobra"

	"ferry/internal/apply"
	"ferry/internal/cli"
	"ferry/internal/content"
	"ferry/internal/term"
)

func removeCommand(ui *term.UI) *cobra.Command {
	var options changeFlags
	var purge bool
	cmd := &cobra.Command{
		Use:   "remove HOST",
		Short: "Take a worker or an edge out of the cluster",
		Long: "Decommission HOST, wait until every block is safe elsewhere, uninstall it and take it out of all host\n" +
			"lists. HOST may be dead, and must still be in cluster.toml. Its data stays on its disks, unless you pass\n" +
			"--purge-data, which also works on a host that was removed earlier.",
		Example:           "  ferry-install remove node07 --reason 'end of lease'\n  ferry-install remove node07 --purge-data",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: options.completeHosts(content.RoleWorker, content.RoleEdge),
		SuggestFor:        []string{"decommission"},
		Annotations:       cli.AfterInterrupt(goesOn),
	}
	options.addChangeFlags(cmd, "do not ask before a restart of running daemons or a deletion")
	cmd.Flags().BoolVar(&purge, "purge-data", false, "also delete the host's HDFS blocks and logs")
	options.addJobFlags(cmd)
	return options.onHeld(cmd, ui, func(ctx context.Context, t target) error {
		name := cmd.Flags().Arg(0)
		if err := options.trail.record(ctx, t.fleet, t.verified, func() ([]string, error) {
			if !purge {
				return apply.Remove(ctx, t.fleet, t.Topology, t.bundle, name, options.Options)
			}
			configured, err := options.load()
			if err != nil {
				return nil, err
			}
			return apply.RemoveAndPurge(ctx, t.fleet, t.Topology, t.bundle, configured, name, options.Options)
		}); err != nil {
			return err
		}
		defer ui.Notef("Next: delete %s from %s.", name, options.file)
		return options.show(ui, map[string]string{"removed": name}, func() {
			if purge {
				ui.Printf("%s has left cluster %s. Its data and logs are deleted.", name, t.Cluster.Name)
			} else {
				ui.Printf("%s has left cluster %s. Its data is still on its disks.", name, t.Cluster.Name)
				ui.Notef("To delete that data, run the command again with --purge-data.")
			}
		})
	})
}
