package cli

import (
	"cmp"
	"slices"
	"strings"

	"ferry/internal/archive"
	"ferry/internal/content"
	"ferry/internal/term"
)

func artifactRows(artifacts []inspectedArtifact) [][]string {
	rows := [][]string{{}, {"KIND", "NAME", "VERSION", "SIZE", "FILE"}}
	for _, a := range artifacts {
		rows = append(rows, a.row(a.File))
	}
	return rows
}

func (a inspectedArtifact) row(last string) []string {
	if a.Omitted {
		last += " (in the base)"
	}
	return []string{string(a.Kind), a.Name, a.Version, term.Bytes(a.Size), last}
}

// printWheels gives a narrow terminal each wheel's architecture in place of its file name, which may be wider than a line.
func printWheels(ui *term.UI, report inspectReport) {
	wheels := slices.DeleteFunc(slices.Clone(report.Artifacts), func(a inspectedArtifact) bool { return a.Kind != content.KindWheel })
	if len(wheels) == 0 {
		return
	}
	rows := artifactRows(wheels)
	if ui.Fits(rows) {
		ui.Table(rows)
		return
	}
	rows = [][]string{{}, {"KIND", "NAME", "VERSION", "SIZE", "FOR"}}
	for _, a := range wheels {
		rows = append(rows, a.row(cmp.Or(a.Arch, strings.Join(report.Target.Arch, ", "))))
	}
	ui.Table(rows)
	ui.Notef("--all shows the file names.")
}

func printEmbedded(ui *term.UI, bundle *archive.Bundle) error {
	embedded, err := embeddedLibraries(ui, bundle)
	if len(embedded) == 0 {
		return err
	}
	rows := [][]string{{}, {"KIND", "NAME", "VERSION", "WHERE"}}
	for _, library := range embedded {
		rows = append(rows, []string{"jar", library.Name, library.Version, library.Where()})
	}
	ui.Table(rows)
	return nil
}
