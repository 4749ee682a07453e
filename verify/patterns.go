package verify

import (
	"path"
	"strings"
)

// matchList applies an OpenSSH pattern list: some pattern must match, and no negated one.
func matchList(list, text string) bool {
	matched := false
	for pattern := range strings.SplitSeq(list, ",") {
		if pattern, negated := strings.CutPrefix(pattern, "!"); matchPattern(pattern, text) {
			if negated {
				return false
			}
			matched = true
		}
	}
	return matched
}

// OpenSSH's patterns have only * and ?, and those also match a slash.
var (
	patternEscapes = strings.NewReplacer(`\`, `\\`, `[`, `\[`, "/", "\x00")
	textEscapes    = strings.NewReplacer("/", "\x00")
)

func matchPattern(pattern, text string) bool {
	matched, _ := path.Match(patternEscapes.Replace(pattern), textEscapes.Replace(text)) // nothing is left to be malformed
	return matched
}
