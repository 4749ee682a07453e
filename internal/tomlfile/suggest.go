package tomlfile

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agext/levenshtein"
)

// Suggest returns the known word that word most likely misspells, or "".
func Suggest(word string, known []string) string {
	best, bestDistance := "", max(2, utf8.RuneCountInString(word)/3)+1
	for _, candidate := range slices.Sorted(slices.Values(known)) {
		distance := levenshtein.Distance(strings.ToLower(word), strings.ToLower(candidate), nil)
		if distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// Word returns a name, such as a role, as Ferry spells it: letter case and outer spaces do not count.
func Word(written string) string { return strings.ToLower(strings.TrimSpace(written)) }

// Hint is the remedy for an unknown word: the likely spelling, or else all the choices.
func Hint(word string, known []string) string {
	if likely := Suggest(word, known); likely != "" {
		return fmt.Sprintf("did you mean %q?", likely)
	}
	return "use one of: " + strings.Join(slices.Sorted(slices.Values(known)), ", ")
}
