package main

import (
	"os"

	"github.com/spf13/cobra"

	"ferry/internal/firewall"
	"ferry/internal/helper"
	"ferry/internal/jobs/output"
	"ferry/internal/node"
	"ferry/internal/pages"
	"ferry/internal/term"
)

// helperCommand is what ferry-install runs on a host.
func helperCommand(*term.UI) *cobra.Command {
	return &cobra.Command{
		Use: helper.Command, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return helper.Serve(cmd.Context(), os.Stdin, os.Stdout) },
	}
}

// firewallCommand is what a host's firewall unit runs.
func firewallCommand(*term.UI) *cobra.Command {
	return &cobra.Command{
		Use: "firewall RULES", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return firewall.Keep(cmd.Context(), args[0]) },
	}
}

// pagesCommand is what a master's pages unit runs.
func pagesCommand(*term.UI) *cobra.Command {
	return &cobra.Command{
		Use: "pages CONFIG", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return pages.Serve(cmd.Context(), args[0]) },
	}
}

// submitCommand is what the launchers of spark-submit, spark-sql and python run.
func submitCommand(ui *term.UI) *cobra.Command {
	return &cobra.Command{
		Use: "submit PREFIX PROGRAM [ARGUMENT...]", Args: cobra.MinimumNArgs(2), DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			exitCode, err := output.Submit(cmd.Context(), ui, node.Prefix(args[0]), args[1:])
			if err == nil {
				os.Exit(exitCode)
			}
			return err
		},
	}
}

// expireLogsCommand runs beside each history server, and ends with it.
func expireLogsCommand(ui *term.UI) *cobra.Command {
	return &cobra.Command{
		Use: "expire-logs PREFIX", Args: cobra.ExactArgs(1),
		Run: func(cmd *cobra.Command, args []string) { output.KeepExpiring(cmd.Context(), ui, node.Prefix(args[0])) },
	}
}
