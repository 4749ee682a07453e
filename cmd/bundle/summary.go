package main

import (
	"fmt"
	"slices"
	"strings"

	"ferry/internal/cli"
	"ferry/internal/content"
	"ferry/internal/hostlibs"
	"ferry/internal/term"
)

// printSummary lists the components, and the libraries that they need beyond a minimal host's.
func printSummary(ui *term.UI, components []cli.Component) {
	shown := slices.Clone(components)
	for i, c := range shown {
		if c.Kind == content.KindImage { // its version is a digest
			shown[i].Version = fmt.Sprintf("%.19s", c.Version)
		}
	}
	cli.PrintComponents(ui, shown)
	for _, component := range components {
		for _, library := range component.Libraries {
			if hostlibs.Minimal(library.Soname) {
				continue
			}
			need := "must have"
			if library.Optional {
				need = "may want"
			}
			ui.Printf("The %s hosts %s %s, for %s: %s.", library.Arch, need, library.Soname, strings.Join(library.NeededBy, ", "), hostlibs.Supplier(library.Soname))
		}
	}
}
