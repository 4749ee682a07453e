package report

import (
	"bufio"
	"crypto/sha256"
	"encoding/base64"
	"html/template"
	"io"
	"strings"

	"ferry/internal/outfile"
	"ferry/internal/term"
)

// OutputKind matches an audit report.
var OutputKind = NewPageKind("Ferry audit report")

// NewPageKind matches the pages in this report's style that have caption above their heading.
func NewPageKind(caption string) outfile.Kind {
	return outfile.NewMarkedKind("a "+caption, "<!doctype html>", `<p class="soft">`+caption+"</p>")
}

// WriteStatic writes another page in this report's style, under a policy that lets a browser load and
// run nothing. Beside funcs, the template has policy and style, which ends with moreStyle.
func WriteStatic(w io.Writer, text, moreStyle string, funcs template.FuncMap, data any) error {
	return writePage(w, text, style+moreStyle, "", funcs, data)
}

func writePage(w io.Writer, text, sheet, morePolicy string, funcs template.FuncMap, data any) error {
	page, err := template.New("page").Funcs(funcs).Funcs(template.FuncMap{
		"style": func() template.CSS { return template.CSS(lineFeeds(sheet)) },
		"policy": func() string {
			return "default-src 'none'; base-uri 'none'; form-action 'none'; style-src " + source(sheet) + morePolicy
		},
	}).Parse(lineFeeds(text))
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(w, 64<<10)
	if err := page.Execute(plainWriter{buffered}, data); err != nil {
		return err
	}
	return buffered.Flush()
}

// lineFeeds undoes a checkout with CRLF line ends, since a browser hashes the text without them.
func lineFeeds(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func source(text string) string {
	sum := sha256.Sum256([]byte(lineFeeds(text)))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// plainWriter keeps a package's text from reordering what stands around it. A template writes
// each value whole, so no character is split.
type plainWriter struct{ to io.Writer }

func (w plainWriter) Write(p []byte) (int, error) {
	_, err := io.WriteString(w.to, term.Plain(string(p)))
	return len(p), err
}
