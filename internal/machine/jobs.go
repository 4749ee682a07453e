package machine

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"ferry/internal/fault"
	"ferry/internal/jobs"
	"ferry/internal/node"
)

// EventLogs writes a jobs.Finding, as a line of JSON, for each event log in HDFS.
func (m *Machine) EventLogs(ctx context.Context, filter jobs.Filter, out io.Writer) error {
	state, err := m.nameNodeState()
	if err != nil {
		return err
	}
	site, err := jobs.OpenSite(m.Prefix, state, state.Superuser)
	if err != nil {
		return err
	}
	return site.ScanEventLogs(ctx, filter, findingsTo(out))
}

// HDFSAudit does the same for the jobs in this NameNode's audit log and its rotated files.
func (m *Machine) HDFSAudit(ctx context.Context, filter jobs.Filter, out io.Writer) error {
	state, err := m.nameNodeState()
	if err != nil {
		return err
	}
	folder, name := filepath.Split(state.Service(node.NameNode).Log + ".audit")
	scan := jobs.AuditScan{Filter: filter, Report: findingsTo(out)}
	return asOwnerOf(folder, func() error {
		rotated, err := filepath.Glob(folder + name + ".[0-9]*")
		// From the newest on, so that a rotation meanwhile repeats a file and loses none.
		for _, path := range append([]string{folder + name}, rotated...) {
			if problem := scanAuditFile(path, &scan); problem != nil && err == nil {
				err = scan.Report(jobs.Finding{Problem: fmt.Sprintf("%s: an audit log cannot be read: %v", state.Host, problem)})
			}
			if ctx.Err() != nil {
				return ctx.Err()
			}
		}
		return err
	})
}

func scanAuditFile(path string, scan *jobs.AuditScan) error {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return scan.Read(file)
}

func (m *Machine) nameNodeState() (*node.State, error) {
	state, err := m.State()
	if err == nil && state.Service(node.NameNode) == nil {
		return nil, fault.Failed("this host runs no NameNode")
	}
	return state, err
}

func findingsTo(out io.Writer) func(jobs.Finding) error {
	encoder := json.NewEncoder(out)
	return func(finding jobs.Finding) error { return encoder.Encode(finding) }
}
