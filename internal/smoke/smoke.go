// Package smoke submits test jobs from the edge and judges what they report.
package smoke

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/fleet"
)

// The size of the groupBy's file, by default and at most.
const (
	DefaultSize = 16 << 20
	MaxSize     = 1 << 40
)

// A job gets baseTimeout, and more time for its file at a slow disk's speed.
const (
	baseTimeout           = 15 * time.Minute
	slowestBytesPerSecond = 2 << 20
)

// Edge returns the host that submits the tests, or nil if there is none or the cluster has no Spark.
func Edge(f *fleet.Fleet) *fleet.Member {
	for _, m := range f.Members {
		if m.State != nil && m.State.Submits && m.State.Has(content.KindSpark) {
			return m
		}
	}
	return nil
}

type session struct {
	*Report
	fleet *fleet.Fleet
	edge  *fleet.Member
	live  string
	seed  int64
	size  int64
}

// Options adjust the tests.
type Options struct {
	// Size is about that of the groupBy's file.
	Size int64
	// SkipAbsent asks nothing of workers that do not answer.
	SkipAbsent bool
}

// Run runs the tests. If any ran, it returns the report even with an error.
func Run(ctx context.Context, f *fleet.Fleet, options Options) (*Report, error) {
	edge := Edge(f)
	if edge == nil {
		return nil, fault.Failed("no edge host with Spark answers").Fix("see 'ferry-install status'")
	}
	scheduler, err := awaitRoom(ctx, f, edge.State.Executors)
	if err != nil {
		return nil, err
	}
	s := &session{
		Report: new(Report), fleet: f, edge: edge, live: strings.Join(scheduler.Live, ","), seed: rand.Int64N(1 << 30),
		size: options.Size,
	}
	shared := len(scheduler.Jobs) > 0
	if shared {
		s.live = "" // the jobs wait for one executor, and not for one on each worker
	}
	for _, m := range f.Members {
		if m.Has(content.RoleWorker) && (m.Unreachable == nil || !options.SkipAbsent) {
			worker := Worker{Name: m.Name, address: m.Address}
			if m.State != nil {
				worker.address = m.State.KnownAs
			}
			s.Hosts = append(s.Hosts, worker)
		}
	}
	if err := s.runJVM(ctx); err != nil {
		return nil, err
	}
	if edge.State.Has(content.KindPython) {
		if err := s.runPython(ctx); err != nil {
			return nil, err
		}
	}
	workers := s.judgeWorkers(slices.ContainsFunc(s.Hosts, func(w Worker) bool { return w.PythonTasks > 0 }))
	if workers.Status == Failed && shared && scheduler.Problems(f) == nil {
		workers.Status, workers.Detail = Skipped, "other jobs held some of them"
	}
	s.Tests = append(s.Tests, workers)
	if err := s.runSiteJobs(ctx); err != nil {
		return nil, err
	}
	err = s.err()
	s.Passed = err == nil
	return s.Report, err
}
