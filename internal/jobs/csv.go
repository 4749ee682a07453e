package jobs

import (
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"ferry/internal/term"
)

// formula finds where a spreadsheet might start one: at a cell's start, or after a semicolon, at which some split lines.
var formula = regexp.MustCompile(`(^|;)([\s\pZ"]*[=+\-@＝＋－＠])`)

// WriteCSV writes a row for each job. No cell can act as a formula.
func (r *Report) WriteCSV(out io.Writer) error {
	writer := csv.NewWriter(out)
	_ = writer.Write([]string{
		"user", "started", "ended", "application", "name", "bundle", "version", "outcome", "exit_code",
		"tables_read", "paths_read", "tables_written", "paths_written", "detail", "notes",
	})
	list := func(names []string) string { return strings.Join(names, " | ") }
	paths := func(d Data) string { return list(d.Names()[len(d.Tables):]) }
	for _, job := range r.Jobs {
		exitCode := ""
		if job.ExitCode != nil {
			exitCode = strconv.Itoa(*job.ExitCode)
		}
		row := []string{
			job.User, timeCell(job.Started), timeCell(job.Ended), job.Application, job.Name, job.Release.Name, job.Release.Version, string(job.Outcome), exitCode,
			list(job.Read.Tables), paths(job.Read), list(job.Written.Tables), paths(job.Written), job.Detail, list(job.Notes),
		}
		for i, cell := range row {
			row[i] = formula.ReplaceAllString(term.OneLine(cell), "$1'$2")
		}
		_ = writer.Write(row)
	}
	writer.Flush()
	return writer.Error()
}

func timeCell(when time.Time) string {
	if when.IsZero() {
		return ""
	}
	return when.Format(time.RFC3339)
}
