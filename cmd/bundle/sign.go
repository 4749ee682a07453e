package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"ferry/internal/archive"
	"ferry/internal/cli"
	"ferry/internal/fault"
	"ferry/internal/term"
	"ferry/internal/textfile"
	"ferry/verify"
)

type signOptions struct {
	key, signature string
	folders        []string
	json           bool
}

type signReport struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Root    string `json:"root"`
	// Added is the fingerprint of the key that signed.
	Added string `json:"added"`
}

func signCommand(ui *term.UI) *cobra.Command {
	var options signOptions
	cmd := &cobra.Command{
		Use:   "sign BUNDLE --key KEY",
		Short: "Add a signature to a bundle",
		Long: "Check that the bundle is whole, then add a signature at its end, in place. It does not ask who\n" +
			"signed before: run 'verify' first, or build the same lock and compare the roots.",
		Example: "  ferry-bundle sign analytics.tar --key auditor-key\n\n" +
			"  tar -xOf analytics.tar SHA256SUMS | ssh-keygen -Y sign -n ferry-bundle -f auditor-key > mine.sig\n" +
			"  ferry-bundle sign analytics.tar --signature mine.sig",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return runSign(cmd.Context(), ui, args[0], options) },
	}
	flags := cmd.Flags()
	flags.StringVar(&options.key, "key", "", "sign with this private `KEY`, or name a public key that ssh-agent holds")
	flags.StringVar(&options.signature, "signature", "", "add the signature that ssh-keygen -Y sign wrote to `FILE`")
	cli.JSONFlag(cmd, &options.json)
	cli.PartsFlag(cmd, &options.folders)
	cmd.MarkFlagsOneRequired("key", "signature")
	cmd.MarkFlagsMutuallyExclusive("key", "signature")
	return cmd
}

func runSign(ctx context.Context, ui *term.UI, path string, options signOptions) error {
	bundle, err := archive.Open(path, options.folders...)
	if err != nil {
		return err
	}
	defer func() { _ = bundle.Close() }()
	signatures, err := newSignatures(ui, bundle, options)
	if err != nil {
		return err
	}
	bar := ui.Bar("checking", bundle.Size)
	err = bundle.Check(ctx, bar.Add)
	bar.Close()
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if err := bundle.AddSignatures(signatures); err != nil {
		return err
	}
	if err := bundle.UpdateCompanions(); err != nil {
		ui.Warnf("%v", err)
	}
	report := signReport{bundle.Release.Name, bundle.Release.Version, bundle.Root, verify.Describe(signatures[0].Key).Fingerprint}
	if options.json {
		return ui.JSON(report)
	}
	ui.Table([][]string{{"Bundle", report.Name + " " + report.Version}, {"Root", report.Root}, {"Signed with", report.Added}})
	cli.SuggestVerify(ui, path, options.folders)
	return nil
}

func newSignatures(ui *term.UI, bundle *archive.Bundle, options signOptions) ([]archive.Signature, error) {
	if options.signature == "" {
		signer, err := verify.LoadSigner(options.key, ui)
		if err != nil {
			return nil, err
		}
		return bundle.Sign(signer)
	}
	armored, err := textfile.Read(options.signature)
	if err != nil {
		return nil, err
	}
	signature, err := bundle.Accept(armored)
	if err != nil {
		return nil, fault.Untrusted("%s: %w", options.signature, err).
			Fix("sign this bundle's %s with 'ssh-keygen -Y sign -n %s'", archive.SumsName, archive.Namespace)
	}
	return []archive.Signature{signature}, nil
}
