package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"ferry/internal/apply"
	"ferry/internal/preflight"
	"ferry/internal/sizing"
	"ferry/internal/term"
)

type planReport struct {
	Sizing *sizing.Cluster `json:"sizing"`
	Hosts  []hostPlan      `json:"hosts"`
	// Steps give the order of an upgrade.
	Steps []string `json:"steps,omitempty"`
}

type hostPlan struct {
	apply.HostChanges
	Send  []fileToSend     `json:"send,omitempty"`
	Files []apply.FileDiff `json:"files,omitempty"`
	// bare says that nothing is installed on it yet.
	bare bool
}

type fileToSend struct {
	File string `json:"file"`
	Size int64  `json:"size"`
}

func planCommand(ui *term.UI) *cobra.Command {
	var options targetFlags
	cmd := &cobra.Command{
		Use:   "plan [BUNDLE]",
		Short: "Show the sizing and what apply would change",
		Long: "Show, for each host, what apply would send, the diff of each config with secrets masked,\n" +
			"and which daemons it would restart. It changes nothing.",
		Example: "  ferry-install plan\n  ferry-install plan analytics.tar --trust allowed_signers",
	}
	options.addUpgradeFlags(cmd)
	return options.onTarget(cmd, ui, nil, func(ctx context.Context, t target) error {
		t.noteNominal(ui)
		ui.Stepf("Comparing the hosts with the plan")
		p := t.survey(ctx)
		for _, m := range t.fleet.Silent() {
			if !slices.Contains(p.Absent(), m.Name) {
				return t.fleet.Unreachable()
			}
			ui.Warnf("apply would leave out %v", m.Blame(m.Unreachable))
		}
		diffs, err := apply.Diffs(ctx, t.fleet, p)
		if err != nil {
			return err
		}
		report := planReport{Sizing: p.Sizing, Steps: p.Steps()}
		var summaries []apply.HostChanges
		for _, host := range p.Hosts {
			changes := host.Changes()
			planned := hostPlan{HostChanges: apply.Summarize(host, changes), Files: diffs[host.Name], bare: host.Facts.State == nil}
			for _, artifact := range changes.Send {
				planned.Send = append(planned.Send, fileToSend{artifact.File, artifact.Size})
			}
			report.Hosts, summaries = append(report.Hosts, planned), append(summaries, planned.HostChanges)
		}
		shown := options.show(ui, report, func() {
			printSizing(ui, p.Sizing)
			printFiles(ui, report.Hosts)
			printChanges(ui, summaries)
			printSteps(ui, report.Steps)
		})
		failures := preflight.Run(p, preflight.Network{Lacking: apply.Lacking(t.fleet, t.bundle, p)}).Without(p.Absent()).Findings(preflight.Fail)
		switch {
		case len(failures) > 0:
		case slices.ContainsFunc(summaries, func(host apply.HostChanges) bool { return host.Changed }):
			ui.Next("", options.withBundle("apply", t)...)
		default:
			ui.Next("with nothing to apply", options.command("status")...)
		}
		return errors.Join(shown, errors.Join(failures...))
	})
}

func printSteps(ui *term.UI, steps []string) {
	if len(steps) > 0 {
		ui.Printf("\nIn this order:")
	}
	for i, step := range steps {
		ui.Printf("%3d. %s", i+1, step)
	}
}
