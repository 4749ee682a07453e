package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ferry/internal/fleet"
	"ferry/internal/term"
	"ferry/internal/trail"
)

type auditOptions struct {
	clusterFlags
	jobs jobsOptions
	long bool
}

func auditCommand(ui *term.UI) *cobra.Command {
	var options auditOptions
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "List who changed the cluster, or the jobs that ran on it",
		Long: "List every command that changed the cluster or was refused, and check the log against the head\n" +
			"that each host holds. An edited, removed or reordered entry gives exit code 4.\n" +
			"With --jobs, list the Spark jobs that users ran instead.",
		Example: "  ferry-install audit\n  ferry-install audit --long\n  ferry-install audit --json > audit.json\n  ferry-install audit --jobs",
	}
	cmd.Flags().BoolVar(&options.long, "long", false, "show each command in full: signers, changes and errors")
	options.jobs.addTo(cmd)
	cmd.MarkFlagsMutuallyExclusive("long", "jobs")
	return options.examine(cmd, ui, func(ctx context.Context, f *fleet.Fleet) error {
		if options.jobs.enabled {
			if err := f.RequireInstalled(); err != nil {
				return err
			}
			return options.jobs.run(ctx, f, options.json)
		}
		report, err := trail.Read(ctx, f)
		if report == nil {
			return err
		}
		return errors.Join(err, options.show(ui, report, func() {
			if printTrail(ui, report, options.long); report.Intact {
				ui.Next("for a copy to keep where root on the hosts cannot change it", options.command("audit", "--json")...)
			}
		}))
	})
}

func printTrail(ui *term.UI, report *trail.Report, long bool) {
	rows := [][]string{{"STARTED (UTC)", "WHO", "COMMAND", "BUNDLE", "OUTCOME", "REASON"}}
	for _, c := range report.Commands {
		if long {
			printCommand(ui, c)
			continue
		}
		bundle := "-"
		if c.Bundle != nil {
			bundle = c.Bundle.Name + " " + c.Bundle.Version
		}
		rows = append(rows, []string{c.Started.Format(time.DateTime), c.Admin.String(), c.Short(), bundle, string(c.Outcome), cmp.Or(c.Reason, "-")})
	}
	if len(rows) > 1 {
		ui.Table(rows)
		ui.Printf("")
	}
	for _, note := range report.Notes {
		ui.Printf("note: %s", note)
	}
	if report.Intact {
		ui.Printf("A command that ran has two entries: its start and its end.")
		ui.Printf("The trail of cluster %s is intact. Entries: %d; copies of the log: %d; heads that agree: %d.",
			report.Cluster, report.Entries, len(report.Keepers), len(report.Witnesses))
		ui.Printf("Head: %s", report.Head)
	}
}

func printCommand(ui *term.UI, c trail.Listed) {
	var rows [][]string
	add := func(label, text string) {
		for line := range strings.Lines(text) {
			rows, label = append(rows, []string{label, line}), ""
		}
	}
	add("Command", strings.Join(c.Line, " "))
	add("Entries", cmp.Or(strings.Trim(fmt.Sprint(c.Entries), "[]"), "waiting"))
	add("Started", c.Started.Format(time.RFC3339))
	add("Admin", c.Admin.String())
	for _, login := range c.Logins {
		add("Login", fmt.Sprintf("%s as %s, from %s", login.User, login.As, cmp.Or(login.From, "the host itself")))
	}
	if c.Bundle != nil {
		add("Bundle", fmt.Sprintf("%s %s, root %s", c.Bundle.Name, c.Bundle.Version, c.Bundle.Root))
	}
	for _, signer := range c.Signers {
		add("Signer", signer.String())
	}
	add("Reason", c.Reason)
	add("Changes", strings.Join(c.Changes, "\n"))
	add("Absent", strings.Join(c.Absent, ", "))
	if c.Ended.IsZero() {
		add("Outcome", string(c.Outcome))
	} else {
		add("Outcome", fmt.Sprintf("%s after %s", c.Outcome, c.Ended.Sub(c.Started).Round(time.Second)))
	}
	add("Error", c.Error)
	ui.Table(rows)
	ui.Printf("")
}
