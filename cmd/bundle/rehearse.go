package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"ferry/internal/cli"
	"ferry/internal/rehearse"
	"ferry/internal/rehearse/sandbox"
	"ferry/internal/term"
)

func rehearseCommand(ui *term.UI) *cobra.Command {
	var (
		options rehearse.Options
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:   "rehearse BUNDLE --trust FILE",
		Short: "Install and try a bundle on this machine, with no network",
		Long: "Install the bundle in a sandbox, run the smoke tests, resolve every requested Maven package,\n" +
			"import every requested wheel, and clean up. It needs Linux but no root. The bundle's code sees\n" +
			"no network, no home folder and no SSH agent. It unpacks under TMPDIR, or else /var/tmp.",
		Example: "  ferry-bundle rehearse analytics.tar --trust allowed_signers",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Bundle = args[0]
			report, err := rehearse.Run(cmd.Context(), options, ui)
			switch {
			case report == nil:
			case asJSON:
				err = errors.Join(err, ui.JSON(report))
			default:
				printRehearsal(ui, report, options)
			}
			return err
		},
	}
	cli.TrustFlags(cmd, &options.Policy)
	cmd.Flags().BoolVar(&options.Keep, "keep", false, "leave the installation and its logs on disk")
	cli.JSONFlag(cmd, &asJSON)
	return cmd
}

func printRehearsal(ui *term.UI, report *rehearse.Report, options rehearse.Options) {
	rows := [][]string{{"CHECK", "RESULT", "DETAIL"}}
	for _, check := range report.Checks {
		headline, _, _ := strings.Cut(check.Detail, "\n")
		rows = append(rows, []string{check.Kind + " " + check.Name, check.Status, headline})
	}
	ui.Table(rows)
	for _, arch := range report.NotTried {
		ui.Printf("Not tried: %s, since this machine is %s.", arch, report.Arch)
	}
	if report.Passed {
		ui.Printf("Rehearsed: %s %s works on %s with no network.", report.Name, report.Version, report.Arch)
		cli.SuggestApply(ui, options.Bundle, options.Policy)
	}
}

// enterSandboxCommand is the first process of each of a rehearsal's sandboxes.
func enterSandboxCommand(*term.UI) *cobra.Command {
	return &cobra.Command{
		Use: sandbox.EnterCommand, DisableFlagParsing: true,
		RunE: func(_ *cobra.Command, args []string) error { return sandbox.Enter(args) },
	}
}
