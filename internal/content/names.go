package content

import (
	"regexp"
	"strings"
)

var separators = regexp.MustCompile(`[-_.]+`)

// FoldName is the same for all spellings of a package's name, by Python's rule: Scikit_Learn is scikit-learn.
// Unlike Python's libraries it keeps every other character, so it serves for Maven's names and for files too.
func FoldName(name string) string { return separators.ReplaceAllString(strings.ToLower(name), "-") }
