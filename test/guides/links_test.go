package guides

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ferry/test/harness"
)

var (
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
	pageName    = regexp.MustCompile(`\bdocs/[\w-]+\.md\b`)
)

// hasAnchor names headings as GitHub does.
func (p page) hasAnchor(anchor string) bool {
	return slices.ContainsFunc(p.prose, func(l line) bool {
		return anchor == strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(l.section), ""), " ", "-")
	})
}

func brokenLinks(t *testing.T, p page) (broken []string) {
	t.Helper()
	for _, l := range p.prose {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(l.text, ""), -1) {
			if strings.Contains(match[1], "://") {
				continue
			}
			file, anchor, _ := strings.Cut(match[1], "#")
			target := p.path
			if file != "" {
				target = path.Join(path.Dir(p.path), file)
			}
			_, err := os.Stat(filepath.Join(harness.Root(t), target))
			if err != nil || anchor != "" && !readPage(t, target).hasAnchor(anchor) {
				broken = append(broken, fmt.Sprintf("%s:%d: %s leads nowhere", p.path, l.number, match[1]))
			}
		}
	}
	return broken
}

func TestLinksResolve(t *testing.T) {
	for _, p := range allPages(t) {
		for _, problem := range brokenLinks(t, p) {
			t.Error(problem)
		}
	}
	sample := parsePage("docs/sample.md", "[a](gone.md) [b](../README.md#gone) [c](../README.md#limits) `[d](code)`")
	if broken := brokenLinks(t, sample); len(broken) != 2 {
		t.Errorf("want the first two links, got %q", broken)
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	readme := readFile(t, filepath.Join(harness.Root(t), "README.md"))
	for _, p := range allPages(t) {
		if path.Dir(p.path) == "docs" && !strings.Contains(readme, "("+p.path+")") {
			t.Errorf("README.md has no link to %s", p.path)
		}
	}
}

func TestPagesThatTheSourceNamesExist(t *testing.T) {
	for file, text := range productSource(t) {
		for _, name := range pageName.FindAllString(text, -1) {
			if _, err := os.Stat(filepath.Join(harness.Root(t), name)); err != nil {
				t.Errorf("%s: %v", file, err)
			}
		}
	}
}
