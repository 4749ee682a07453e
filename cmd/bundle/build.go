package main

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/crypto/ssh"

	"ferry/internal/archive"
	"ferry/internal/builder"
	"ferry/internal/cli"
	"ferry/internal/term"
	"ferry/verify"
)

type buildOptions struct {
	projectOptions
	mediaOptions
	key, output string
}

type buildReport struct {
	Bundle string `json:"bundle"`
	*archive.Created
	Signer     string          `json:"signer"`
	Components []cli.Component `json:"components"`
}

func buildCommand(ui *term.UI) *cobra.Command {
	var options buildOptions
	cmd := &cobra.Command{
		Use:   "build --key KEY -o NAME.tar",
		Short: "Write the signed bundle that the manifest describes",
		Long: "Lock first if the lock is missing or out of date, download what the cache lacks, and write one\n" +
			"signed tar. The same lock gives the same bytes up to the signatures. A failure leaves no output.",
		Example: "  ferry-bundle build --key signing-key -o analytics.tar\n" +
			"  ferry-bundle build --key signing-key -o analytics.tar --locked --offline\n" +
			"  ferry-bundle build --key signing-key -o analytics.tar --split dvd --parity 5\n" +
			"  ferry-bundle build --key signing-key -o update.tar --since analytics.tar",
		Args:        cobra.NoArgs,
		SuggestFor:  []string{"create", "pack"},
		Annotations: cli.AfterInterrupt(downloadsAreKept),
		RunE:        func(cmd *cobra.Command, _ []string) error { return runBuild(cmd.Context(), ui, options) },
	}
	options.register(cmd)
	options.registerMedia(cmd)
	flags := cmd.Flags()
	flags.StringVar(&options.key, "key", "", "sign with this private `KEY`, or with ssh-agent if it is a public one")
	flags.StringVarP(&options.output, "out", "o", "", "write the bundle to `FILE`")
	_ = cmd.MarkFlagRequired("key")
	_ = cmd.MarkFlagRequired("out")
	return cmd
}

func runBuild(ctx context.Context, ui *term.UI, options buildOptions) error {
	p, err := options.open(ctx, ui)
	if err != nil {
		return err
	}
	defer p.client.Close()
	trust := trustFileOf(options.key)
	if err := builder.CheckOutput(options.output, p.manifest, options.key, options.key+".pub", trust, options.since, archive.WholePath(options.since)); err != nil {
		return err
	}
	if err := builder.CheckKey(options.key, p.manifest); err != nil {
		return err
	}
	signer, err := verify.LoadSigner(options.key, ui)
	if err != nil {
		return err
	}
	build := builder.Options{Output: options.output, Locked: options.locked, Installers: p.installers, Since: options.since}
	build.Archive = archive.Options{Signers: []ssh.Signer{signer}, PartSize: options.partSize, ParityPercent: options.parity}
	built, err := builder.Build(ctx, p.client, p.manifest, ui, build)
	if err != nil {
		return err
	}
	report := buildReport{Bundle: options.output, Created: built.Created, Signer: ssh.FingerprintSHA256(signer.PublicKey()), Components: cli.Components(built.Release)}
	if options.json {
		return ui.JSON(report)
	}
	printSummary(ui, report.Components)
	printMedia(ui, report.Created, options.partSize > 0)
	written := report.Files[0]
	if last := report.Files[len(report.Files)-1]; last != written {
		written += " to " + filepath.Base(last)
	}
	ui.Printf("Wrote %s, signed by %s.", written, report.Signer)
	if !exists(trust) {
		trust = verify.UsualTrustFile
	}
	ui.Next("", ui.Program, "verify", report.Files[0], "--trust", trust)
	return nil
}
