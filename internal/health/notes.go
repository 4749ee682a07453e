package health

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"ferry/internal/fault"
	"ferry/internal/fleet"
)

// releaseProblems reports the hosts that missed a change.
func releaseProblems(f *fleet.Fleet) error {
	latest, roster := f.Latest(), f.Roster()
	var problems []error
	for _, m := range f.Members {
		switch {
		case m.State == nil:
		case roster[m.Name].Behind:
			problems = append(problems, m.Blame(fault.Failed("it missed a change, and gets no tasks").Fix("run 'ferry-install apply'")))
		case m.State.Bundle != latest.Bundle:
			problems = append(problems, m.Blame(fault.Failed("it has %s, and other hosts have %s", m.State.Bundle, latest.Bundle).
				Fix("run the command that was cut short again")))
		}
	}
	if latest != nil && latest.History.HDFSUpgrade.RollingBack {
		problems = append(problems, fault.Failed("HDFS has not finished its rollback").Fix("run 'ferry-install rollback' again"))
	}
	return errors.Join(problems...)
}

// addNotes adds what an admin should know, though nothing is wrong.
func (s *Status) addNotes(ctx context.Context, f *fleet.Fleet) {
	note := func(format string, args ...any) { s.Notes = append(s.Notes, fmt.Sprintf(format, args...)) }
	if slices.ContainsFunc(f.Members, func(m *fleet.Member) bool { return m.Unfinished != "" }) {
		note("An upgrade or rollback has not finished. Unless it still runs, run it again; 'ferry-install audit' shows it.")
	}
	if s.Scheduler != nil && len(s.Scheduler.Jobs) > 0 {
		note("Running jobs: %d.", len(s.Scheduler.Jobs))
	}
	if s.HDFS == nil {
		return
	}
	if upgrade := s.HDFS.Upgrade; upgrade != nil {
		note("HDFS's upgrade of %s is not final, so deleted files still take space. Run 'ferry-install finalize' or 'rollback'.", upgrade.Began.UTC().Format(time.DateOnly))
	}
	if s.HDFS.ShortBlocks > 0 {
		note("HDFS blocks with fewer copies than they ask for: %d.", s.HDFS.ShortBlocks)
	}
	if CatalogHost(f) != nil {
		if backups, err := listBackups(ctx, f.Find(s.HDFS.Active)); err == nil && len(backups) > 0 {
			note("The catalog was last backed up at %s.", backups[len(backups)-1].Time.Format(time.RFC3339))
		} else {
			note("The catalog has no backup in HDFS; 'ferry-install catalog backup' makes one.")
		}
	}
}
