package pypi

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"ferry/fetch/pypi/uv"
	"ferry/internal/fault"
	"ferry/manifest/requirement"
)

var (
	// mention finds package names in uv's prose, with whether one is demanded, and any exact version.
	mention = regexp.MustCompile(`(requires? |depends? on )?([a-z0-9][a-z0-9.-]*)(?:==([\w.+!]*\w))?`)
	// lacking finds those that it says have no suitable wheel, once their decoration, extras and markers, is gone.
	lacking    = regexp.MustCompile(`([a-z0-9][a-z0-9.-]*)\S*\s+ha(?:s|ve) no (?:usable )?wheels`)
	decoration = regexp.MustCompile(`\[[^\]]*\]|\{[^}]*\}`)
	// unparsed finds the byte offset at which uv stopped reading one of its two files.
	unparsed  = regexp.MustCompile("(?s)^error: Couldn't parse requirement in `([^`]*)` at position (\\d+)\\s*cause: (.*)")
	rewording = strings.NewReplacer("the current Python version", "the bundle's Python", "the package registry", "the index")
)

// explain keeps uv's chain of requirements, and adds what only Ferry knows: where each requirement was
// written, why a wheel does not suit, and what to change.
func (c *catalog) explain(refusal *uv.Refusal, t *target, asked *sync.Map, addedLimits []requirement.Requirement) error {
	if match := unparsed.FindStringSubmatch(refusal.Text); match != nil {
		offset, _ := strconv.Atoi(match[2])
		written := map[string][]requirement.Requirement{uv.RequirementsFile: c.wanted, uv.ConstraintsFile: c.limits}[match[1]]
		for _, r := range written {
			if offset -= len(r.String()) + 1; offset < 0 {
				return fault.Input("%s: %s", r.Origin, match[3]).Fix("correct the requirement")
			}
		}
	}
	chain, _, _ := strings.Cut(refusal.Text, "\n\nhint:") // the hints are about uv's own options
	if _, cause, found := strings.Cut(chain, "No solution found when resolving dependencies"); found {
		chain = strings.TrimPrefix(strings.TrimSpace(cause), "cause: ")
	}
	refusal.Text = rewording.Replace(strings.ReplaceAll(chain, "\n         ", "\n  "))

	chain = decoration.ReplaceAllString(refusal.Text, "")
	lacksWheels := map[string]bool{}
	for _, match := range lacking.FindAllStringSubmatch(chain, -1) {
		lacksWheels[match[1]] = true
	}
	var culprits, remedies []string
	notes := originsOf(addedLimits)
	for _, match := range mention.FindAllStringSubmatch(chain, -1) {
		if found, ok := asked.Load(match[2]); ok {
			p, version := found.(*project), match[3]
			if match[1] == "" && !slices.ContainsFunc(p.wanted, func(r requirement.Requirement) bool { return r.Pin() == version }) {
				version = "" // one of the many releases that uv went through
			}
			notes = append(notes, originsOf(p.wanted)...)
			if note, remedy := c.diagnose(p, version, t, lacksWheels[p.name]); note != "" {
				culprits, notes, remedies = append(culprits, p.name), append(notes, note), append(remedies, remedy)
			}
		}
	}
	refusal.Text = shorten(refusal.Text, unique(culprits))
	if len(remedies) == 0 {
		remedies = []string{"loosen or remove one of these requirements"}
	}
	return fault.Failed("the Python packages cannot be resolved for %s:\n  %w%s", t, refusal, strings.Join(append([]string{""}, unique(notes)...), "\n  - ")).
		Fix("%s", strings.Join(unique(remedies), "; or "))
}

func (t *target) String() string {
	return fmt.Sprintf("Python %s on %s with glibc 2.%d", t.Python, t.Arch, t.Glibc)
}

func originsOf(requirements []requirement.Requirement) (notes []string) {
	for _, wanted := range requirements {
		notes = append(notes, fmt.Sprintf("%s asks for %s", wanted.Origin, wanted))
	}
	return notes
}

// unique drops repeats and keeps the order.
func unique[T ~string](texts []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(texts, func(text T) bool {
		repeated := seen[text]
		seen[text] = true
		return repeated
	})
}
