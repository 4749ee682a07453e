package guides

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ferry/test/harness"
)

// jobsSection of the troubleshooting page quotes other programs, so the lab provokes its messages.
const jobsSection = "Jobs"

// quote is a message from the first column of the troubleshooting page.
type quote struct {
	line
	pattern *regexp.Regexp
}

func quotedMessages(t *testing.T) (quotes []quote) {
	t.Helper()
	for _, l := range readPage(t, "docs/troubleshooting.md").prose {
		if !strings.HasPrefix(l.text, "| `") || l.section == "Support archives" {
			continue
		}
		for _, span := range codeSpan.FindAllStringSubmatch(strings.Split(l.text, "|")[1], -1) {
			pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.Trim(span[1], ".")), `\.\.\.`, ".+")
			quotes = append(quotes, quote{line{l.number, span[1], l.section}, regexp.MustCompile(pattern)})
		}
	}
	if len(quotes) == 0 {
		t.Fatal("the page quotes no message")
	}
	return quotes
}

// productSource returns, by path, the Go files and templates that the two programs are made of.
func productSource(t *testing.T) map[string]string {
	t.Helper()
	source := map[string]string{}
	for _, path := range projectFiles(t) {
		top, _, _ := strings.Cut(path, "/")
		if top != "test" && top != "bench" && !strings.HasSuffix(path, "_test.go") && (filepath.Ext(path) == ".go" || top == "templates") {
			source[path] = readFile(t, filepath.Join(harness.Root(t), path))
		}
	}
	return source
}

func TestQuotedMessagesAreInTheSource(t *testing.T) {
	comment := regexp.MustCompile(`(?m)^\s*(//|#).*`)
	code := comment.ReplaceAllString(strings.Join(slices.Collect(maps.Values(productSource(t))), "\n"), "")
	for _, q := range quotedMessages(t) {
		if q.section != jobsSection && !q.pattern.MatchString(code) {
			t.Errorf("docs/troubleshooting.md:%d: nothing prints %q", q.number, q.text)
		}
	}
}
