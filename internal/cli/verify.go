package cli

import (
	"context"
	"errors"
	"runtime/debug"

	"github.com/spf13/cobra"

	"ferry/internal/archive"
	"ferry/internal/fault"
	"ferry/internal/term"
	"ferry/verify"
)

type verifyOptions struct {
	policy      verify.Policy
	publishers  publisherOptions
	alone, json bool
}

func verifyCommand(ui *term.UI) *cobra.Command {
	var options verifyOptions
	cmd := &cobra.Command{
		Use:   "verify BUNDLE --trust FILE",
		Short: "Check a bundle's signatures and every one of its bytes",
		Long: "Check that trusted people signed the bundle, and that no byte was changed, added or lost.\n" +
			"BUNDLE is the tar or any of its parts; sidecars and a parity file beside it are checked too.\n" +
			"It reads in place and needs no network. A bundle that fails gives exit code 3.",
		Example: "  verify analytics.tar --trust allowed_signers\n" +
			"  verify analytics.tar --trust allowed_signers --threshold 2 --revoked revoked_keys\n" +
			"  verify /media/disc2/analytics.tar.002 --trust allowed_signers --alone",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			err := runVerify(cmd.Context(), ui, args[0], options)
			if options.json && fault.CodeOf(err) == fault.CodeUntrusted {
				return errors.Join(err, ui.JSON(map[string]any{"verified": false, "error": err.Error()}))
			}
			return err
		},
	}
	TrustFlags(cmd, &options.policy)
	cmd.Flags().BoolVar(&options.publishers.wanted, "publishers", false, "also recompute every digest, and check publishers' checksums and signatures")
	options.publishers.register(cmd)
	cmd.Flags().BoolVar(&options.alone, "alone", false, "check only the parts at hand, as on one disc of several")
	JSONFlag(cmd, &options.json)
	cmd.MarkFlagsMutuallyExclusive("alone", "publishers")
	cmd.MarkFlagsMutuallyExclusive("alone", "publisher-key")
	return cmd
}

func runVerify(ctx context.Context, ui *term.UI, path string, options verifyOptions) error {
	// The catalogs stay in memory throughout, and by default the heap would grow to twice their size.
	debug.SetGCPercent(15)
	if options.alone {
		return verifyAlone(ctx, ui, path, options)
	}
	result, err := verify.Bundle(ctx, path, options.policy, ui)
	if err != nil {
		return err
	}
	defer func() { _ = result.Bundle.Close() }()
	report := newVerdict(result)
	if report.Parity, err = checkCompanions(ctx, ui, result.Bundle); err != nil {
		return err
	}
	report.Signatures = append(report.Signatures, verify.Strays(result.Bundle)...)
	if report.Publishers, err = options.publishers.check(ctx, result.Bundle, ui); err != nil {
		return err
	}
	if options.json {
		return ui.JSON(report)
	}
	ui.Table(report.rows())
	printPublishers(ui, report.Publishers)
	ui.Printf("Verified: every byte is as it was signed.")
	SuggestApply(ui, path, options.policy)
	return nil
}

func checkCompanions(ctx context.Context, ui *term.UI, bundle *archive.Bundle) (*archive.Parity, error) {
	bar := ui.Bar("checking parity", bundle.Size)
	defer bar.Close()
	parity, err := bundle.CheckParity(ctx, bar.Add)
	return parity, errors.Join(bundle.CheckSidecars(), err)
}

func verifyAlone(ctx context.Context, ui *term.UI, path string, options verifyOptions) error {
	result, parts, err := verify.Alone(ctx, path, options.policy, ui)
	if err != nil {
		return err
	}
	defer func() { _ = result.Bundle.Close() }()
	if err := result.Bundle.CheckSidecars(); err != nil {
		return err
	}
	report := newVerdict(result)
	report.Signatures = append(report.Signatures, verify.Strays(result.Bundle)...)
	report.Size, report.Parts, report.PartCount = parts.Size, parts.Present, parts.Count
	if options.json {
		return ui.JSON(report)
	}
	rows := report.rows()
	for _, part := range parts.Present {
		rows = append(rows, []string{"Part", part})
	}
	ui.Table(rows)
	ui.Printf("Verified: %d of the %d parts.", len(parts.Present), parts.Count)
	ui.Next("with all the parts at hand", WithPolicy(options.policy, ui.Program, "verify", path)...)
	return nil
}
