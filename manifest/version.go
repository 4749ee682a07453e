package manifest

import (
	"slices"
	"strconv"
	"strings"
)

// CompareVersions orders dotted versions by their numbers, as cmp.Compare does.
func CompareVersions(a, b string) int { return slices.Compare(numbers(a), numbers(b)) }

// Satisfies reports whether an exact version is one that a manifest's version asks for:
// 3.11.9 satisfies "3.11" and "3", but not "3.1". Anything satisfies "".
func Satisfies(exact, wanted string) bool {
	return wanted == "" || exact == wanted || strings.HasPrefix(exact, wanted+".")
}

// Series returns the first n numbers of a version.
func Series(version string, n int) string {
	parts := strings.Split(version, ".")
	return strings.Join(parts[:min(n, len(parts))], ".")
}

// JavaVersion gives every JDK the same dotted form: "1.8.0_472" and "8u472" are "8.0.472", and "17.0.9+9" is "17.0.9".
func JavaVersion(version string) string {
	version, _, _ = strings.Cut(version, "+")
	return strings.NewReplacer("u", ".0.", "_", ".").Replace(strings.TrimPrefix(strings.ToLower(version), "1."))
}

func numbers(version string) []int {
	var all []int
	for _, digits := range strings.FieldsFunc(version, func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.Atoi(digits)
		all = append(all, n)
	}
	return all
}
