// Package gather has the masters read their logs, and joins what they find into the record of jobs.
package gather

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/jobs"
	"ferry/internal/node"
)

// Jobs reads the record. A source that fails is among the report's problems, and the others still count.
func Jobs(ctx context.Context, f *fleet.Fleet, filter jobs.Filter) (*jobs.Report, error) {
	masters := f.Hosting(node.NameNode)
	var silent []error
	for _, m := range f.Members {
		if m.Has(content.RoleMaster) && m.Unreachable != nil {
			silent = append(silent, m.Blame(m.Unreachable))
		}
	}
	if len(masters) == 0 && len(silent) > 0 {
		return nil, errors.Join(silent...)
	}
	if len(masters) == 0 {
		return nil, fault.Failed("cluster %s has no HDFS, where jobs keep their event logs", f.Cluster.Name).Fix("add [hadoop] to bundle.toml, build and apply")
	}

	var ledger jobs.Ledger
	var turn sync.Mutex
	add := func(finding jobs.Finding) {
		turn.Lock()
		defer turn.Unlock()
		ledger.Add(finding)
	}
	lacks := func(source string, err error) {
		if err != nil {
			add(jobs.Finding{Problem: "cannot read " + source + ": " + err.Error()})
		}
	}
	lacks("a master's audit log", errors.Join(silent...))
	var group sync.WaitGroup
	for i, m := range masters {
		group.Go(func() {
			if i == 0 {
				lacks("the event logs", m.Blame(fetch(ctx, m, helper.EventLogs, filter, add)))
			}
			lacks("the audit log", m.Blame(fetch(ctx, m, helper.HDFSAudit, filter, add)))
		})
	}
	group.Wait()
	return ledger.Report(f.Cluster.Name, filter), ctx.Err()
}

func fetch(ctx context.Context, m *fleet.Member, source helper.Download[jobs.Filter], filter jobs.Filter, add func(jobs.Finding)) error {
	reader, writer := io.Pipe()
	defer func() { _ = reader.Close() }()
	go func() { _ = writer.CloseWithError(source.Fetch(ctx, m.Helper, filter, writer)) }()
	for decoder := json.NewDecoder(reader); ; {
		var finding jobs.Finding
		if err := decoder.Decode(&finding); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		add(finding)
	}
}
