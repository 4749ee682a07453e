package main

import (
	"regexp"
	"strings"
	"time"
)

var (
	// A tag's number, its pre-release, and what git describe adds for later commits and changes.
	described = regexp.MustCompile(`^v?(\d+(?:\.\d+)+)(?:-(.+?))??(-\d+-g[0-9a-f]+)?(-dirty)?$`)
	separator = regexp.MustCompile(`[^A-Za-z0-9]+`)
)

// packageVersion turns what git describe prints into a version that both dpkg and rpm accept, and
// put in the order of the commits. Builds without a tag come before any release, by date.
func packageVersion(description string, date time.Time) string {
	dotted := func(text string) string { return strings.Trim(separator.ReplaceAllString(text, "."), ".") }
	parts := described.FindStringSubmatch(description)
	if parts == nil {
		return "0.0.0+" + dotted(date.Format("20060102150405")+"."+description)
	}
	version := parts[1]
	if parts[2] != "" {
		version += "~" + dotted(parts[2])
	}
	if later := parts[3] + parts[4]; later != "" {
		version += "+" + dotted(later)
	}
	return version
}
