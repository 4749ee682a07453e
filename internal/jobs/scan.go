package jobs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"ferry/internal/rest"
	"ferry/templates"
)

const (
	// readers is how many logs are read at once. Each may hold a line of maxEvent.
	readers = 2
	// logTimeout keeps one endless log, or one stalled DataNode, from hiding all others.
	logTimeout = 10 * time.Minute
)

// scan is one pass over the event logs.
type scan struct {
	*Site
	exitCodes map[Submission]int
	failed    []rest.Application
	// running is asked anew after each listing, so that it knows every job that is listed.
	running func() ([]rest.Application, error)
}

// ScanEventLogs reports the job of each event log. A log that cannot be read still gives one, with a note.
func (s *Site) ScanEventLogs(ctx context.Context, filter Filter, report func(Finding) error) error {
	pass := scan{Site: s}
	var err error
	if pass.exitCodes, err = s.ExitCodes(ctx); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if pass.failed, err = s.Scheduler.Failed(ctx); err != nil {
		if err := report(Finding{Problem: "YARN cannot say which jobs failed: " + firstLine(err.Error())}); err != nil {
			return err
		}
	}
	var turn sync.Mutex
	return s.HDFS.List(ctx, templates.EventLogDir, func(entries []rest.Entry) error {
		pass.running = sync.OnceValues(func() ([]rest.Application, error) { return s.Scheduler.Running(ctx) })
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(readers)
		for _, entry := range entries {
			log, isLog := AsEventLog(entry)
			closedEarlier := !entry.IsDir() && !strings.HasSuffix(entry.Name, inProgress) && entry.Modified.Time().Before(filter.Since)
			if !isLog || !filter.takesUser(entry.Owner) || closedEarlier {
				continue
			}
			group.Go(func() error {
				job := pass.job(ctx, log)
				turn.Lock()
				defer turn.Unlock()
				return errors.Join(ctx.Err(), report(Finding{Job: &job}))
			})
		}
		return group.Wait()
	})
}

func (s *scan) job(ctx context.Context, log EventLog) Job {
	limited, cancel := context.WithTimeout(ctx, logTimeout)
	defer cancel()
	events, err := s.Read(limited, log)
	if err != nil {
		events.Job.note(fmt.Sprintf("%s cannot be read to its end: %s", log.Path(), firstLine(err.Error())))
	}
	isThis := func(a rest.Application) bool { return a.ID == log.Application }
	w := witnesses{condemned: slices.ContainsFunc(s.failed, isThis)}
	if code, kept := s.exitCodes[Submission{log.Owner, events.Submission}]; kept {
		w.exitCode = &code
	}
	if events.openFile != "" && events.Job.Ended.IsZero() {
		running, err := s.running()
		w.alive = slices.ContainsFunc(running, isThis)
		if err != nil || strings.HasPrefix(log.Application, "local-") { // no scheduler can tell
			w.alive, _ = s.HDFS.BeingWritten(ctx, events.openFile)
		}
	}
	return events.conclude(w)
}
