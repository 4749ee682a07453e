package main

import (
	"context"

	"github.com/spf13/cobra"

	"ferry/internal/cli"
	"ferry/internal/fault"
	"ferry/internal/locker"
	"ferry/internal/term"
)

type lockOptions struct {
	projectOptions
	upgrade bool
}

type lockReport struct {
	Lock       string          `json:"lock"`
	Written    bool            `json:"written"`
	Components []cli.Component `json:"components"`
	Moved      []locker.Move   `json:"moved"`
}

func lockCommand(ui *term.UI) *cobra.Command {
	var options lockOptions
	cmd := &cobra.Command{
		Use:   "lock [--upgrade [NAME...]]",
		Short: "Resolve the manifest, download what it needs, and pin every file",
		Long: "Resolve the manifest, download what it needs, and pin every file in bundle.lock beside it.\n" +
			"Versions that it already pins stay while they suit\n" +
			"the manifest; only --upgrade moves them. NAME is a package, an image, jdk or python.",
		Example:     "  ferry-bundle lock\n  ferry-bundle lock --upgrade pandas jdk",
		SuggestFor:  []string{"resolve", "update", "upgrade", "download"},
		Annotations: cli.AfterInterrupt(downloadsAreKept),
		RunE:        func(cmd *cobra.Command, names []string) error { return runLock(cmd.Context(), ui, options, names) },
	}
	options.register(cmd)
	cmd.Flags().BoolVar(&options.upgrade, "upgrade", false, "move the named pins, or all, to the newest versions that suit the manifest")
	cmd.MarkFlagsMutuallyExclusive("upgrade", "locked")
	return cmd
}

func runLock(ctx context.Context, ui *term.UI, options lockOptions, names []string) error {
	if len(names) > 0 && !options.upgrade {
		return fault.Input("unexpected argument %q", names[0]).Fix("name a manifest with -f, or a package after --upgrade")
	}
	p, err := options.open(ctx, ui)
	if err != nil {
		return err
	}
	result, err := locker.Lock(ctx, p.client, p.manifest, ui, locker.Options{
		Frozen: options.locked, Upgrade: options.upgrade, Names: names, MayBuild: true, Installers: p.installers.Component,
	})
	p.client.Close()
	if err != nil {
		return err
	}
	report := lockReport{Lock: p.manifest.LockPath(), Written: result.Written, Components: cli.Components(result.Release), Moved: result.Moves()}
	if options.json {
		return ui.JSON(report)
	}
	printSummary(ui, report.Components)
	for _, move := range report.Moved {
		ui.Printf("%s", move)
	}
	if report.Written {
		ui.Printf("Wrote %s.", report.Lock)
	} else {
		ui.Printf("%s is up to date.", report.Lock)
	}
	if key := nearbyKey(); key != "" {
		suggestBuild(ui, p.manifest, key)
	} else {
		ui.Next("unless you have a key to build with", ui.Program, "keygen", "--out", "signing-key")
	}
	return nil
}
