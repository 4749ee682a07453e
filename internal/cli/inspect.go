package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"ferry/internal/archive"
	"ferry/internal/content"
	"ferry/internal/term"
	"ferry/verify"
)

type inspectOptions struct {
	all, json bool
	why       string
	folders   []string
}

type inspectReport struct {
	identity
	// Verified is always false, so that no script mistakes this report for a verdict.
	Verified   bool                `json:"verified"`
	Target     content.Target      `json:"target"`
	Keys       []string            `json:"signing_keys"`
	Components []Component         `json:"components"`
	Artifacts  []inspectedArtifact `json:"artifacts"`
}

type inspectedArtifact struct {
	Kind    content.Kind `json:"kind"`
	Name    string       `json:"name"`
	Version string       `json:"version"`
	File    string       `json:"file"`
	SHA256  string       `json:"sha256"`
	Size    int64        `json:"size"`
	Arch    string       `json:"arch,omitempty"`
	PURL    string       `json:"purl,omitempty"`
	License string       `json:"license,omitempty"`
	// Omitted is set on what a delta leaves to its base.
	Omitted bool `json:"omitted,omitempty"`
}

func inspectCommand(ui *term.UI) *cobra.Command {
	var options inspectOptions
	cmd := &cobra.Command{
		Use:        "inspect BUNDLE",
		Short:      "List what a bundle holds, without verifying it",
		Long:       "List a bundle's content from its indexes alone. It checks no signature against a trust file and\nreads no artifact: 'verify' does that.",
		Example:    "  inspect analytics.tar\n  inspect analytics.tar --all\n  inspect analytics.tar --why numpy\n  inspect analytics.tar --json",
		Args:       cobra.ExactArgs(1),
		SuggestFor: []string{"list", "ls", "show"},
		RunE:       func(_ *cobra.Command, args []string) error { return runInspect(ui, args[0], options) },
	}
	cmd.Flags().BoolVar(&options.all, "all", false, "list every artifact, and the jars inside them")
	cmd.Flags().StringVar(&options.why, "why", "", "show what pulled in the package or jar `NAME`, and list all others with that in their name")
	cmd.Flags().BoolVar(&options.json, "json", false, "print the result as JSON, with every artifact")
	PartsFlag(cmd, &options.folders)
	return cmd
}

func runInspect(ui *term.UI, path string, options inspectOptions) error {
	bundle, err := archive.Open(path, options.folders...)
	if err != nil {
		return err
	}
	defer func() { _ = bundle.Close() }()
	switch {
	case options.why != "":
		err = explainPresence(ui, bundle, options.why, options.json)
	case options.json:
		err = ui.JSON(inspect(bundle))
	case options.all:
		report := inspect(bundle)
		report.print(ui)
		ui.Table(artifactRows(report.Artifacts))
		err = printEmbedded(ui, bundle)
	default:
		report := inspect(bundle)
		report.print(ui)
		printWheels(ui, report)
	}
	if err == nil {
		ui.Notef("Not verified: inspect checks no signature and reads no artifact.")
		SuggestVerify(ui, path, options.folders)
	}
	return err
}

func inspect(bundle *archive.Bundle) inspectReport {
	report := inspectReport{
		identity: identify(bundle), Target: bundle.Release.Target,
		Keys: []string{}, Components: Components(bundle.Release), Artifacts: []inspectedArtifact{},
	}
	for _, s := range bundle.Signatures {
		if !s.OfDelta {
			report.Keys = append(report.Keys, verify.Describe(s.Key).Fingerprint)
		}
	}
	for _, c := range bundle.Release.Components {
		for _, a := range c.Artifacts {
			report.Artifacts = append(report.Artifacts, inspectedArtifact{
				Kind: a.Kind, Name: a.Name, Version: a.Version, File: a.File, SHA256: a.SHA256, Size: a.Size,
				Arch: a.Arch, PURL: a.PURL, License: a.License, Omitted: bundle.Delta.Omits(a.SHA256),
			})
		}
	}
	return report
}

func (r inspectReport) print(ui *term.UI) {
	rows := append(r.rows(), []string{"Target", strings.Join(r.Target.Arch, ", ") + ", glibc " + r.Target.Glibc})
	for _, key := range r.Keys {
		rows = append(rows, []string{"Signature", key + " (not checked)"})
	}
	ui.Table(rows)
	ui.Printf("")
	PrintComponents(ui, r.Components)
}
