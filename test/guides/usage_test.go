package guides

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ferry/test/harness"
)

var (
	// invocation takes a program, and its arguments up to a comment, a redirection or the next command.
	invocation = regexp.MustCompile(`(?:^|[$(&|;] *|\./)(ferry-(?:bundle|install)) +([^#>|&;)]+)`)
	quoted     = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	flagName   = regexp.MustCompile(`^--?[a-zA-Z][\w-]*`)
	helpFlag   = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)`)
	helpEntry  = regexp.MustCompile(`(?m)^  ([a-z][a-z-]*) +[A-Z]`)
)

// usage is what --help says that a command takes.
type usage struct{ commands, flags []string }

// usages remembers each command's usage under its full name.
type usages map[string]usage

func (u usages) of(t *testing.T, command []string) usage {
	t.Helper()
	name := strings.Join(command, " ")
	if known, ok := u[name]; ok {
		return known
	}
	help := harness.Run(t, harness.Command(t, "", command[0], append(slices.Clone(command[1:]), "--help")...)).OK().Stdout
	_, help, _ = strings.Cut(help, "Usage:")
	var found usage
	for _, match := range helpEntry.FindAllStringSubmatch(help, -1) {
		found.commands = append(found.commands, match[1])
	}
	for _, match := range helpFlag.FindAllStringSubmatch(help, -1) {
		found.flags = append(found.flags, match[1:]...)
	}
	u[name] = found
	return found
}

// unknownWord returns the first subcommand or flag that the program does not have, or "".
func (u usages) unknownWord(t *testing.T, program, arguments string) string {
	t.Helper()
	command := []string{program}
	for word := range strings.FieldsSeq(quoted.ReplaceAllString(arguments, "TEXT")) {
		word = strings.Trim(word, "[]")
		takes := u.of(t, command)
		switch flag := flagName.FindString(word); {
		case flag != "":
			if !slices.Contains(takes.flags, flag) {
				return flag
			}
		case slices.Contains(takes.commands, word):
			command = append(command, word)
		case len(command) == 1 && word != strings.ToUpper(word): // capitals stand for any command
			return word
		}
	}
	return ""
}

func (u usages) mistakes(t *testing.T, p page) (mistakes []string) {
	t.Helper()
	var code []line
	for _, b := range p.blocks {
		for _, l := range b.lines {
			if b.language != "console" || strings.HasPrefix(l.text, prompt) {
				code = append(code, l)
			}
		}
	}
	for _, l := range p.prose {
		for _, span := range codeSpan.FindAllStringSubmatch(l.text, -1) {
			code = append(code, line{number: l.number, text: span[1]})
		}
	}
	for _, l := range code {
		for _, match := range invocation.FindAllStringSubmatch(strings.TrimSpace(l.text), -1) {
			if word := u.unknownWord(t, match[1], match[2]); word != "" {
				mistakes = append(mistakes, fmt.Sprintf("%s:%d: %s has no %s", p.path, l.number, match[0], word))
			}
		}
	}
	return mistakes
}

func TestCommandLinesNameRealCommandsAndFlags(t *testing.T) {
	known := usages{}
	for _, p := range allPages(t) {
		for _, mistake := range known.mistakes(t, p) {
			t.Error(mistake)
		}
	}
	sample := parsePage("sample.md", "`ferry-bundle apply`, `ferry-install apply --split 2`, `ferry-install apply -y --wait=1h`")
	if mistakes := known.mistakes(t, sample); len(mistakes) != 2 {
		t.Errorf("want the first two, got %q", mistakes)
	}
}
