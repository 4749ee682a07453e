package term

import (
	"regexp"
	"runtime"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/rivo/uniseg"
)

// Next names the command to run next, ready to be pasted into a shell. when may be empty; it reads
// as in "Next, inside".
func (u *UI) Next(when string, command ...string) {
	lead := "Next:"
	if when != "" {
		lead = "Next, " + when + ":"
	}
	line, width := Quote(command), u.progress.width()
	switch {
	case uniseg.StringWidth(lead+" "+line) <= width:
		u.note(lead + " " + line)
	case runtime.GOOS == "windows": // its two shells continue a line differently
		u.note(Wrap(lead, width) + "\n  " + line)
	default:
		u.note(Wrap(lead, width) + "\n" + FoldCommand("  "+line, width))
	}
}

// Quote writes a command for the user's shell.
func Quote(command []string) string {
	if runtime.GOOS != "windows" {
		return shellescape.QuoteCommand(command)
	}
	words := make([]string, len(command))
	for i, word := range command {
		if words[i] = word; strings.ContainsAny(word, " &^();,'") {
			words[i] = `"` + word + `"`
		}
	}
	return strings.Join(words, " ")
}

// shellWord is one word of a command with the spaces before it, or a flag with its value.
var shellWord = regexp.MustCompile(`\s*(?:-[\w-]+ (?:'[^']*'|"[^"]*"|[^\s'"|>-])|'[^']*'|"[^"]*"|\S)(?:'[^']*'|"[^"]*"|\S)*`)

// FoldCommand continues a shell command that is wider than width on further lines.
func FoldCommand(line string, width int) string {
	if uniseg.StringWidth(line) <= width {
		return line
	}
	return flow(shellWord.FindAllString(line, -1), width, len(margin.FindString(line))+2, ` \`)
}
