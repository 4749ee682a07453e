package output

import (
	"context"
	"errors"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"ferry/internal/fault"
	"ferry/internal/jobs"
	"ferry/internal/node"
	"ferry/internal/rest"
	"ferry/internal/term"
	"ferry/internal/wait"
	"ferry/templates"
)

// retainDays is the setting in core-site that says how long logs are kept. 0 keeps them for good.
const retainDays = "ferry.job-logs.retain-days"

// How long to wait after a sweep, and after one that failed, as it will while HDFS starts.
const (
	sweepInterval = 6 * time.Hour
	retryInterval = 5 * time.Minute
)

// KeepExpiring removes old logs from HDFS until ctx or the parent process ends.
func KeepExpiring(ctx context.Context, ui *term.UI, prefix node.Prefix) {
	_ = unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGTERM), 0, 0, 0)
	for {
		site, err := Open(ctx, prefix)
		if err == nil {
			err = expire(ctx, site, time.Now())
		}
		interval := sweepInterval
		if err != nil && ctx.Err() == nil {
			ui.Warnf("not all old logs of jobs were removed: %v", err)
			interval = retryInterval
		}
		if wait.Sleep(ctx, interval) != nil {
			return
		}
	}
}

// sweep removes what has not changed since its limit, unless its application still runs.
type sweep struct {
	hdfs     *rest.HDFS
	limit    time.Time
	running  map[string]bool
	problems []error
}

func expire(ctx context.Context, site *jobs.Site, now time.Time) error {
	days, err := strconv.ParseUint(site.Settings[retainDays], 10, 16)
	if err != nil {
		return fault.Input("%s is %q", retainDays, site.Settings[retainDays]).Fix("give it a number of days in [config.core-site]")
	}
	if days == 0 {
		return nil
	}
	running, err := site.Scheduler.Running(ctx)
	if err != nil {
		return err
	}
	s := sweep{hdfs: site.HDFS, limit: now.AddDate(0, 0, -int(days)), running: map[string]bool{}}
	for _, application := range running {
		s.running[application.ID] = true
	}
	s.clear(ctx, templates.DriverLogDir, 0)
	s.clear(ctx, templates.YARNLogDir, 3) // USER/bucket-logs-tfile/NUMBER/APPLICATION
	return errors.Join(s.problems...)
}

// clear looks at the entries that lie depth folders below folder.
func (s *sweep) clear(ctx context.Context, folder string, depth int) {
	s.note(s.hdfs.Each(ctx, folder, func(entry rest.Entry) error {
		path := folder + "/" + entry.Name
		switch {
		case depth > 0 && entry.IsDir():
			s.clear(ctx, path, depth-1)
		case depth == 0 && entry.Modified.Time().Before(s.limit) && !s.running[strings.TrimSuffix(entry.Name, "_driver.log")]:
			s.note(s.hdfs.Delete(ctx, path))
		}
		return ctx.Err()
	}))
}

// note keeps the first few problems. The other master may have removed a path first.
func (s *sweep) note(err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) && len(s.problems) < 5 {
		s.problems = append(s.problems, err)
	}
}
