package cli

import (
	"strings"

	"ferry/internal/archive"
	"ferry/internal/sbom"
	"ferry/internal/term"
)

type whyReport struct {
	identity
	Verified bool `json:"verified"`
	sbom.Answer
}

// explainPresence is inspect --why.
func explainPresence(ui *term.UI, bundle *archive.Bundle, name string, asJSON bool) error {
	embedded, err := embeddedLibraries(ui, bundle)
	if err != nil {
		return err
	}
	answer, err := sbom.Why(&bundle.Release, embedded, name)
	if err != nil {
		return err
	}
	if asJSON {
		return ui.JSON(whyReport{identity: identify(bundle), Answer: answer})
	}
	for _, reason := range answer.Named {
		printPackage(ui, reason)
		for _, chain := range reason.Chains {
			ui.Printf("  the manifest -> %s", strings.Join(chain, " -> "))
		}
		if reason.Chains == nil && reason.Embedded == nil {
			ui.Printf("  no package names it as a dependency; it came with the %s component", reason.Kind)
		}
	}
	if len(answer.Others) > 0 {
		if len(answer.Named) > 0 {
			ui.Printf("")
		}
		ui.Printf("With %q in the name:", name)
	}
	for _, reason := range answer.Others {
		printPackage(ui, reason)
	}
	return nil
}

func printPackage(ui *term.UI, reason sbom.Reason) {
	title := strings.TrimSpace(reason.Name + " " + strings.Join(reason.Versions, ", "))
	if reason.Embedded != nil {
		ui.Printf("%s (jar)\n  %s", title, reason.Embedded.Where())
	} else {
		ui.Printf("%s (%s)", title, reason.Kind)
	}
}

func embeddedLibraries(ui *term.UI, bundle *archive.Bundle) ([]sbom.Library, error) {
	embedded, complete, err := sbom.Embedded(bundle)
	if err == nil && !complete {
		ui.Warnf("this delta leaves the list of jars inside unchanged archives to its base")
	}
	return embedded, err
}
