package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"ferry/hosts"
	"ferry/internal/fault"
	"ferry/internal/jobs"
	"ferry/internal/jobs/output"
	"ferry/internal/node"
	"ferry/internal/term"
)

// logsCommand is what spark-logs runs.
func logsCommand(ui *term.UI) *cobra.Command {
	var prefix string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "logs [APPLICATION]",
		Short: "On the edge, show a job's driver and executor logs",
		Long: "Show the logs of one of your applications, given by id or name. Without one, list your latest.\n" +
			"Users run this as spark-logs. It needs neither SSH nor cluster.toml.",
		Example: "  ferry-install logs\n  ferry-install logs app-20270131080000-0007 | less\n  spark-logs nightly-scores",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if asJSON && len(args) > 0 {
				return fault.Input("logs are plain text, and --json is for the list").Fix("leave out --json, or the application")
			}
			site, err := output.Open(cmd.Context(), node.Prefix(prefix))
			if err != nil {
				return err
			}
			if len(args) == 0 {
				return listApplications(cmd.Context(), ui, site, asJSON)
			}
			return output.Show(cmd.Context(), ui, node.Prefix(prefix), site, args[0])
		},
	}
	cmd.Flags().StringVar(&prefix, "prefix", hosts.DefaultPrefix, "the `FOLDER` that Ferry is installed in")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the list as JSON")
	return cmd
}

func listApplications(ctx context.Context, ui *term.UI, site *jobs.Site, asJSON bool) error {
	recent, err := output.Recent(ctx, site)
	switch {
	case err != nil:
		return err
	case asJSON:
		return ui.JSON(recent)
	case len(recent) == 0:
		ui.Printf("%s has no applications on record.", site.HDFS.User)
		return nil
	}
	rows := [][]string{{"STARTED (UTC)", "APPLICATION", "NAME"}}
	for _, application := range recent {
		rows = append(rows, []string{application.Started.Format(time.DateTime), application.ID, application.Name})
	}
	ui.Table(rows)
	ui.Next("", "spark-logs", recent[0].ID)
	return nil
}
