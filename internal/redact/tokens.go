package redact

import (
	"regexp"
	"slices"
	"strings"
)

var longRun = regexp.MustCompile(`[A-Za-z0-9]{12,}`)

// LooksLikeToken judges a folder of a registry's address. It errs towards yes: a name that is taken
// for a token still works wherever the registry is set.
func LooksLikeToken(folder string) bool {
	return len(folder) >= 16 && slices.ContainsFunc(longRun.FindAllString(folder, -1), func(run string) bool {
		return strings.ContainsFunc(run, func(r rune) bool { return r < 'a' })
	})
}

// WithoutTokens empties those folders of a path that look like tokens.
func WithoutTokens(path string) string {
	folders := strings.Split(path, "/")
	for i, folder := range folders {
		if LooksLikeToken(folder) {
			folders[i] = ""
		}
	}
	return strings.Join(folders, "/")
}
