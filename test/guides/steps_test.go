package guides

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const prompt = "$ "

// step is a whole "sh" block, or one command of a "console" block with the output that the page quotes.
type step struct {
	line
	output []string
}

func (p page) steps() (steps []step) {
	for _, b := range p.blocks {
		switch {
		case b.language == "sh" && !strings.HasPrefix(b.lines[0].text, "#!"): // that one shows a file
			whole := step{line: b.lines[0]}
			for _, l := range b.lines[1:] {
				whole.text += "\n" + l.text
			}
			steps = append(steps, whole)
		case b.language == "console":
			for _, l := range b.lines {
				if command, typed := strings.CutPrefix(l.text, prompt); typed {
					steps = append(steps, step{line: line{l.number, command, l.section}})
				} else if l.text != "" {
					last := &steps[len(steps)-1]
					last.output = append(last.output, l.text)
				}
			}
		}
	}
	return steps
}

// varying matches what differs between two sound runs: keys, digests, sizes, and versions and estimates with a point.
var varying = regexp.MustCompile(`SHA256:[\w+/]+|\b[0-9a-f]{12,}\b|[\d.]+ [KMG]?i?B\b|\d+(\.\d+)+|x86_64|aarch64`)

func steady(text string) string {
	return strings.Join(strings.Fields(varying.ReplaceAllString(text, "*")), " ")
}

// missingFrom returns the quoted lines that were not printed, or not in that order.
func (s step) missingFrom(printed string) []string {
	missing := s.output
	for l := range strings.Lines(printed) {
		if len(missing) > 0 && steady(l) == steady(missing[0]) {
			missing = missing[1:]
		}
	}
	return missing
}

func TestQuotedOutputMustAppear(t *testing.T) {
	quoting := parsePage("sample.md", "```console\n$ run\nSize  1.5 GiB\nIt has analytics 2.\n```").steps()[0]
	for printed, want := range map[string][]string{
		"Size     900 MiB\nmore\nIt has analytics 2.\n": {},
		"Size 900 MiB\nIt has analytics 1.\n":           {"It has analytics 2."},
		"It has analytics 2.\nSize 900 MiB\n":           {"It has analytics 2."},
		"":                                              quoting.output,
	} {
		if diff := cmp.Diff(want, quoting.missingFrom(printed)); diff != "" {
			t.Errorf("%q: %s", printed, diff)
		}
	}
}
