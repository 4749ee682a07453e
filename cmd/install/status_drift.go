package main

import (
	"strings"

	"ferry/internal/apply"
	"ferry/internal/term"
)

func printDrift(ui *term.UI, drift *apply.Drift) {
	for _, host := range drift.Hosts {
		if len(host.Files)+len(host.Unchecked) == 0 && host.Pending == "" {
			continue
		}
		ui.Printf("\n%s:", host.Name)
		for _, file := range host.Files {
			line := file.Path
			if file.Detail != "" {
				line += " (" + file.Detail + ")"
			}
			ui.Printf("  %-9s %s", file.Kind, oneLine(line))
		}
		for _, tree := range host.Unchecked {
			ui.Printf("  unchecked %s", tree)
		}
		if host.Pending != "" {
			ui.Printf("  pending   %s", host.Pending)
		}
		for _, file := range host.PendingFiles {
			ui.Printf("  pending   %s", oneLine(file))
		}
	}
	if drift.Err() == nil {
		ui.Printf("Hosts that match the bundle and the plan in every file: %d.", len(drift.Hosts))
	}
}

// oneLine keeps a file's name from passing for more lines of the report.
func oneLine(name string) string { return strings.ReplaceAll(name, "\n", `\n`) }
