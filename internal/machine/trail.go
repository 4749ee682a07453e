package machine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"ferry/internal/fault"
)

// The names in a cluster's audit folder.
const (
	trailLog     = "log.jsonl"
	trailHead    = "head.json"
	trailWaiting = "waiting"
)

// MaxTrailLog is the size of the largest log that is read.
const MaxTrailLog = 64 << 20

// Trail is what a host holds of one cluster's audit trail, less the log.
type Trail struct {
	// Cluster names the cluster that is installed here, which may be none or another.
	Cluster string
	// Expected says that a Ferry which keeps a trail installed it.
	Expected bool
	Head     string
	// Waiting maps the names of entries that no log could take to their text.
	Waiting map[string]string
	// Locked says that a command is changing this host now.
	Locked bool
	// Secret is the Spark secret, which no entry may hold.
	Secret string
	Login  Login
}

// Each cluster has its own folder, since a host keeps it when it leaves and may then join another.
func (m *Machine) trailPath(cluster string, names ...string) string {
	return filepath.Join(string(m.Prefix), "audit", filepath.Base(cluster), filepath.Join(names...))
}

// Trail changes nothing.
func (m *Machine) Trail(ctx context.Context, cluster string) (Trail, error) {
	trail := Trail{Waiting: map[string]string{}, Locked: m.isLocked(), Login: ownLogin(ctx)}
	if _, foreignEntries, _ := m.inspectPrefix(); len(foreignEntries) > 0 {
		return trail, nil
	}
	if state, _ := m.State(); state != nil {
		trail.Cluster, trail.Expected = state.Cluster, state.Wiring != ""
	}
	var problems [4]error
	trail.Secret, problems[0] = readText(m.Prefix.Secret())
	trail.Head, problems[1] = readText(m.trailPath(cluster, trailHead))
	var names map[string]bool
	names, problems[2] = entries(m.trailPath(cluster, trailWaiting))
	for name := range names {
		text, err := readText(m.trailPath(cluster, trailWaiting, name))
		if problems[3] = errors.Join(problems[3], err); text != "" && !strings.HasPrefix(name, ".") {
			trail.Waiting[name] = text
		}
	}
	return trail, errors.Join(problems[:]...)
}

// isLocked asks the kernel, because trying the lock could turn an admin away.
func (m *Machine) isLocked() bool {
	var lock unix.Stat_t
	held, _ := readText("/proc/locks")
	return unix.Stat(m.lockPath(), &lock) == nil && strings.Contains(held, fmt.Sprintf(":%d ", lock.Ino))
}

// ReadLog writes a cluster's audit log, if this host has one.
func (m *Machine) ReadLog(_ context.Context, cluster string, to io.Writer) error {
	log, err := os.Open(m.trailPath(cluster, trailLog))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	size, err := io.Copy(to, io.LimitReader(log, MaxTrailLog+1))
	if size > MaxTrailLog {
		return fault.Failed("%s is larger than %d MiB", log.Name(), MaxTrailLog>>20).Fix("move the audit folder of every host to the site's archive")
	}
	return err
}
