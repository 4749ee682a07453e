package term

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/rivo/uniseg"
)

// Bytes formats a size in binary units.
func Bytes(size int64) string { return humanize.IBytes(uint64(max(size, 0))) }

// Plain replaces control characters, so that text from a package or a host cannot drive the terminal.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

var lineBreaks = strings.NewReplacer("\n", " ", "\t", " ")

// OneLine is Plain for text that must not pass for a further line or cell.
func OneLine(text string) string { return Plain(lineBreaks.Replace(text)) }

var (
	// word is what no line break may cut, with the spaces before it. That includes a command in
	// quotes or after "run: ", which people copy, and a number with its unit.
	word = regexp.MustCompile(`\s*(?:run: .*|(?:\B'[^']+'\B|\d [KMGT]iB|\S)+)`)
	// margin is what the further lines of a remedy or an indented line are aligned after.
	margin = regexp.MustCompile(`^ *fix: |^ +`)
)

// Wrap breaks each line that is wider than width between words, and indents what follows.
func Wrap(text string, width int) string {
	if width == unlimited {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		indent := len(margin.FindString(line))
		if !strings.HasSuffix(line[:indent], ": ") {
			indent += 2
		}
		lines[i] = Fill(line, width, indent)
	}
	return strings.Join(lines, "\n")
}

// Fill breaks one line between words, and indents all but the first of the pieces. A word is never cut.
func Fill(line string, width, indent int) string {
	if uniseg.StringWidth(line) <= width {
		return line
	}
	return flow(word.FindAllString(line, -1), width, indent, "")
}

// flow joins words that bring their own leading spaces, and ends each line that it breaks with mark.
func flow(words []string, width, indent int, mark string) string {
	var text strings.Builder
	column := 0
	for i, word := range words {
		if i > 0 && column > indent && column+uniseg.StringWidth(word)+len(mark) > width {
			text.WriteString(mark + "\n")
			word, column = strings.Repeat(" ", indent)+strings.TrimLeft(word, " \t"), 0
		}
		text.WriteString(word)
		column += uniseg.StringWidth(word)
	}
	return text.String()
}
