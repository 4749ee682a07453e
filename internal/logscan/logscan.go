// Package logscan finds the line of a JVM or Python log that explains a failure.
package logscan

import (
	"bufio"
	"io"
	"regexp"
	"slices"
	"strings"

	"ferry/internal/redact"
)

const (
	maxLine   = 400
	lastLines = 5
)

var (
	record    = regexp.MustCompile(`^[0-9][0-9/:.,T -]+ (TRACE|DEBUG|INFO|WARN|ERROR|FATAL) `)
	exception = regexp.MustCompile(`^(Exception in thread .*|: .*|[\w.$]*(Exception|Error)\b.*)$`)
)

// Cause returns the first real exception in a log, with its root cause. Exceptions that were
// only logged as warnings count when nothing else does, and failing that it returns the last lines.
// Recognizable secrets are masked.
func Cause(log io.Reader) string {
	var fatal, warned, tail []string
	var current *[]string // the finding that "Caused by" lines extend
	level := ""
	scanner := bufio.NewScanner(log)
	scanner.Buffer(nil, 16<<20)
	for scanner.Scan() {
		line := scanner.Text()
		if len(line) > maxLine {
			line = redact.Text(line) // a truncated secret would not be recognized
		}
		if len(line) > maxLine {
			line = line[:maxLine] + "..."
		}
		if line == "" || line[0] == ' ' || line[0] == '\t' {
			continue
		}
		tail = append(tail[max(0, len(tail)-lastLines+1):], line)
		if parts := record.FindStringSubmatch(line); parts != nil {
			level, current = parts[1], nil
			if fatal == nil && (level == "ERROR" || level == "FATAL" || strings.Contains(line, "Lost task")) {
				fatal, current = []string{line}, &fatal
			}
			continue
		}
		if strings.HasPrefix(line, "Exception in thread") || strings.HasPrefix(line, "Traceback") {
			level = "" // the process itself speaks, whatever was logged before
		}
		switch {
		case current != nil && isCause(line):
			// Only the last, the root cause, is kept.
			*current = append(slices.DeleteFunc(*current, isCause), line)
		case !exception.MatchString(line):
		case current == &fatal && len(fatal) == 1:
			fatal = append(fatal, line)
		case fatal == nil && level == "":
			fatal, current = []string{line}, &fatal
		case warned == nil && current == nil:
			warned, current = []string{line}, &warned
		}
	}
	for _, found := range [][]string{fatal, warned} {
		if found != nil {
			return redact.Text(strings.Join(found, "\n"))
		}
	}
	return redact.Text(strings.Join(tail, "\n"))
}

func isCause(line string) bool { return strings.HasPrefix(line, "Caused by") }
