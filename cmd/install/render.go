package main

import (
	"context"
	"errors"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"ferry/hosts"
	"ferry/internal/apply"
	"ferry/internal/plan"
	"ferry/internal/preflight"
	"ferry/internal/term"
)

func renderCommand(ui *term.UI) *cobra.Command {
	var options targetFlags
	var out string
	cmd := &cobra.Command{
		Use:   "render --out FOLDER [BUNDLE]",
		Short: "Write each host's configs and units to a folder, secrets masked",
		Long: "Write each host's configs and units under FOLDER/HOST, with secrets masked.\n" +
			"A host whose address, cores and memory\n" +
			"cluster.toml gives is not contacted.",
		Example: "  ferry-install render --out rendered",
	}
	cmd.Flags().StringVarP(&out, "out", "o", "", "the `FOLDER` to write to")
	_ = cmd.MarkFlagRequired("out")
	return options.onTarget(cmd, ui, (*hosts.Host).Described, func(ctx context.Context, t target) error {
		t.noteNominal(ui)
		plan.MaskOverrides(t.Cluster)
		p := t.survey(ctx)
		if err := t.fleet.Unreachable(); err != nil {
			return err
		}
		if failures := preflight.Only(p, preflight.MemoryRule, preflight.ExecutorsRule, preflight.NamesRule).Findings(preflight.Fail); failures != nil {
			return errors.Join(failures...)
		}
		files, err := apply.Render(p, out)
		if err != nil {
			return err
		}
		return options.show(ui, map[string][]string{"files": files}, func() {
			ui.Printf("Wrote %d files for %s under %s.", len(files), english.Plural(len(p.Hosts), "host", ""), out)
			ui.Next("", options.withBundle("apply", t)...)
		})
	})
}
