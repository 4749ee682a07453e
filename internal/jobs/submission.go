package jobs

import (
	"context"
	"fmt"
	"regexp"
	"strconv"

	"ferry/internal/rest"
	"ferry/templates"
)

// Submission is one run of spark-submit. Another user's file of the same name is another submission.
type Submission struct{ User, ID string }

// OutputPath is the file in HDFS that holds what the run printed. Its name keeps the exit code, so one listing tells them all.
func (s Submission) OutputPath(exitCode int) string {
	return fmt.Sprintf("%s/submission-%s-exit-%d.log", templates.DriverLogDir, s.ID, exitCode)
}

var outputName = regexp.MustCompile(`^submission-(\w{1,32})-exit-(\d{1,3})\.log$`)

// ExitCodes lists the submissions that have ended.
func (s *Site) ExitCodes(ctx context.Context) (map[Submission]int, error) {
	codes := map[Submission]int{}
	return codes, s.HDFS.Each(ctx, templates.DriverLogDir, func(entry rest.Entry) error {
		if match := outputName.FindStringSubmatch(entry.Name); match != nil {
			codes[Submission{entry.Owner, match[1]}], _ = strconv.Atoi(match[2])
		}
		return nil
	})
}
