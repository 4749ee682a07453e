package cli

import (
	"strconv"

	"ferry/internal/content"
	"ferry/internal/term"
)

// Component is one line of what lock, build and inspect report.
type Component struct {
	content.Summary
	Libraries []content.HostLibrary `json:"host_libraries,omitempty"`
}

// Components sums up a release.
func Components(release content.Release) []Component {
	components := []Component{}
	for _, c := range release.Components {
		components = append(components, Component{c.Summary(), c.Libraries})
	}
	return components
}

// PrintComponents prints them as a table.
func PrintComponents(ui *term.UI, components []Component) {
	rows := [][]string{{"KIND", "NAME", "VERSION", "SOURCE", "FILES", "SIZE"}}
	for _, c := range components {
		rows = append(rows, []string{string(c.Kind), c.Name, c.Version, c.Source, strconv.Itoa(c.Files), term.Bytes(c.Size)})
	}
	ui.Table(rows)
}
