package main

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"ferry/internal/apply"
	"ferry/internal/fault"
	"ferry/internal/preflight"
	"ferry/internal/term"
)

func checkCommand(ui *term.UI) *cobra.Command {
	var options targetFlags
	cmd := &cobra.Command{
		Use:   "check [BUNDLE]",
		Short: "Check that every host is fit for the bundle, and change nothing",
		Long: "Check that every host is fit for the bundle, and change nothing. It reports every problem on\n" +
			"every host with its remedy. A failed check gives exit code 4.",
		Example:    "  ferry-install check analytics.tar --trust allowed_signers\n  ferry-install check -c staging.toml --json",
		SuggestFor: []string{"preflight", "doctor"},
	}
	options.addUpgradeFlags(cmd)
	return options.onTarget(cmd, ui, nil, func(ctx context.Context, t target) error {
		t.noteNominal(ui)
		ui.Stepf("Checking the hosts")
		report, err := apply.Check(ctx, t.fleet, t.bundle, t.survey(ctx), true)
		if err != nil {
			return err
		}
		if err := options.show(ui, report, func() { printChecks(ui, report) }); err != nil {
			return err
		}
		if problems := len(report.Findings(preflight.Fail)); problems > 0 {
			return fault.Check("the checks found %s", english.Plural(problems, "problem", "")).Fix("follow each fix above, and check again")
		}
		ui.Next("", options.withBundle("apply", t)...)
		return nil
	})
}

func printChecks(ui *term.UI, report preflight.Report) {
	rows := [][]string{{"HOST", "PASSED", "WARNINGS", "FAILED"}}
	for _, host := range report.Hosts {
		count := map[preflight.Status]int{}
		for _, check := range host.Checks {
			count[check.Status]++
		}
		rows = append(rows, []string{host.Name, fmt.Sprint(count[preflight.Pass]), fmt.Sprint(count[preflight.Warn]), fmt.Sprint(count[preflight.Fail])})
	}
	ui.Table(rows)
	for _, warning := range report.Findings(preflight.Warn) {
		ui.Printf("\nwarning: %v", warning)
	}
	for _, failure := range report.Findings(preflight.Fail) {
		ui.Printf("\nfailed: %v", failure)
	}
}
