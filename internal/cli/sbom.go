package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"ferry/internal/fault"
	"ferry/internal/sbom"
	"ferry/internal/term"
	"ferry/verify"
)

type sbomOptions struct {
	policy verify.Policy
	out    string
}

func sbomCommand(ui *term.UI) *cobra.Command {
	var options sbomOptions
	cmd := &cobra.Command{
		Use:   "sbom BUNDLE --trust FILE",
		Short: "Print a bundle's signed CycloneDX bill of materials",
		Long: "Check the signatures, then join the signed pieces of the bundle's SBOM into one CycloneDX JSON\n" +
			"document. It reads no other artifact: 'verify' does that.",
		Example: "  sbom analytics.tar --trust allowed_signers -o analytics.cdx.json",
		Args:    cobra.ExactArgs(1),
		RunE:    func(_ *cobra.Command, args []string) error { return runSBOM(ui, args[0], options) },
	}
	TrustFlags(cmd, &options.policy)
	cmd.Flags().StringVarP(&options.out, "out", "o", "", "write to `FILE` instead of standard output")
	cmd.Flags().Bool("json", true, "the SBOM is always JSON")
	return cmd
}

func runSBOM(ui *term.UI, path string, options sbomOptions) error {
	result, err := verify.Signed(path, options.policy)
	if err != nil {
		return err
	}
	defer func() { _ = result.Bundle.Close() }()
	write := func(w io.Writer) error {
		err := sbom.Join(w, result.Bundle)
		if errors.Is(err, sbom.ErrInBase) {
			merge := WithPolicy(options.policy, ui.Program, "merge", "BASE.tar", path, "-o", "full.tar")
			return fault.Input("%w, %s", err, result.Bundle.Delta.Base).
				Fix("take the SBOM from the full bundle. To make that, with the base as BASE.tar, run: %s", term.Quote(merge))
		}
		return err
	}
	if options.out == "" {
		return write(ui.Out)
	}
	document, err := createDocument(options.out, sbom.OutputKind, options.policy, path)
	if err != nil {
		return err
	}
	defer document.Discard()
	if err := write(document); err != nil {
		return err
	}
	if err := document.Commit(); err != nil {
		return err
	}
	ui.Notef("Wrote %s, for a scanner to read.", options.out)
	ui.Next("for a page that people read", WithPolicy(options.policy, ui.Program, "report", path)...)
	return nil
}
