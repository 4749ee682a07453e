package cli

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"ferry/internal/term"
	"ferry/verify/report"
)

type reportOptions struct {
	report.Request
	publishers publisherOptions
	out        string
	json       bool
}

func reportCommand(ui *term.UI) *cobra.Command {
	var options reportOptions
	cmd := &cobra.Command{
		Use:   "report BUNDLE --trust FILE",
		Short: "Audit a bundle and write a printable HTML report",
		Long: "Verify a bundle, recompute its files' digests, check its publishers' evidence, and write the findings\n" +
			"as one HTML page that needs no network. A bundle that fails gets a page too, and exit code 3.",
		Example: "  report analytics.tar --trust allowed_signers\n" +
			"  report analytics.tar --trust allowed_signers --since analytics-2026.tar -o audit.html",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Path, options.PublisherKeys = args[0], options.publishers.fingerprints
			return runReport(cmd.Context(), ui, options)
		},
	}
	TrustFlags(cmd, &options.Policy)
	options.publishers.register(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&options.out, "out", "o", "", "write the page to `FILE` (default: the bundle's name with .html, in this folder)")
	flags.StringVar(&options.Since, "since", "", "list the changes since `OLD`, an earlier bundle or its lock")
	flags.BoolVar(&options.json, "json", false, "also print the findings as JSON")
	return cmd
}

func runReport(ctx context.Context, ui *term.UI, options reportOptions) error {
	if options.out == "" {
		options.out = strings.TrimSuffix(filepath.Base(options.Path), ".tar") + ".html"
	}
	page, err := createDocument(options.out, report.OutputKind, options.Policy, options.Path, options.Since)
	if err != nil {
		return err
	}
	defer page.Discard()
	findings, err := report.Audit(ctx, options.Request, ui)
	if err != nil {
		return err
	}
	if err := findings.WriteHTML(page); err != nil {
		return err
	}
	if err := page.Commit(); err != nil {
		return err
	}
	switch {
	case options.json:
		err = ui.JSON(findings)
	case findings.Verified:
		ui.Printf("Verified. The report is in %s", options.out)
	default:
		ui.Printf("NOT VERIFIED. The report is in %s", options.out)
	}
	ui.Notef("Next: open %s in a browser to read, search or print it.", options.out)
	return errors.Join(findings.Failure(), err)
}
