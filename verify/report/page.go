package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"ferry/internal/term"
)

var (
	//go:embed page.html
	pageText string
	//go:embed page.css
	style string
	//go:embed search.js
	script string
)

// namesShown is how many packages or files a row names before it is opened.
const namesShown = 6

// WriteHTML writes the page. Its policy lets a browser load nothing, and run no script but the search.
func (r *Report) WriteHTML(w io.Writer) error {
	return writePage(w, pageText, style, "; script-src "+source(script), template.FuncMap{
		"bytes":  term.Bytes,
		"count":  func(n int) string { return humanize.Comma(int64(n)) },
		"join":   func(words []string) string { return strings.Join(words, ", ") },
		"first":  func(names []string) []string { return names[:min(len(names), namesShown)] },
		"others": func(names []string) []string { return names[min(len(names), namesShown):] },
		"short":  shorten,
		"script": func() template.JS { return template.JS(lineFeeds(script)) },
	}, r)
}

// shorten keeps a licence that lists a dozen addresses from filling a row. The licence table has it whole.
func shorten(license string) string {
	if start := fmt.Sprintf("%.64s", license); start != license {
		return start + "…"
	}
	return license
}
