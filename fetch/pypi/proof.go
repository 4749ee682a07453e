package pypi

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const shortProofLines, maxProofLines, keptSteps = 10, 40, 4

var (
	stepStart = regexp.MustCompile(`\n+  ((?:And b|B)ecause )`)
	// link finds a step in the chain of requirements. The others only rule out releases.
	link = regexp.MustCompile(`\b(?:depends? on|requires?) `)
)

// shorten cuts a proof that goes through release after release down to its chain of requirements and
// its conclusion. Of a chain that is still long, it keeps the first steps about the packages at fault.
func shorten(proof string, culprits []string) string {
	if strings.Count(proof, "\n") < shortProofLines {
		return proof
	}
	steps := strings.Split(stepStart.ReplaceAllString(proof, "\x00$1"), "\x00")
	last := len(steps) - 1
	kept := slices.DeleteFunc(unique(slices.Clone(steps[:last])), func(step string) bool { return !link.MatchString(step) })
	if strings.Count(strings.Join(kept, "\n")+"\n"+steps[last], "\n") >= maxProofLines {
		kept = slices.DeleteFunc(kept, func(step string) bool {
			return len(culprits) > 0 && !slices.ContainsFunc(culprits, func(name string) bool { return strings.Contains(step, name) })
		})
		kept = kept[:min(len(kept), keptSteps)]
	}
	if len(kept) == last {
		return proof
	}
	return strings.Join(append(kept, fmt.Sprintf("(%d of %d steps are left out)", last-len(kept), len(steps)), steps[last]), "\n  ")
}
