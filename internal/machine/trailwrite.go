package machine

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// withTrail keeps other helpers out of a cluster's audit folder for one short piece of work.
func (m *Machine) withTrail(cluster string, work func() error) error {
	if err := m.claimPrefix(); err != nil {
		return err
	}
	if err := os.MkdirAll(m.trailPath(cluster), 0o700); err != nil {
		return err
	}
	return withFolder(m.trailPath(cluster), func(folder *os.File) error {
		if err := unix.Flock(int(folder.Fd()), unix.LOCK_EX); err != nil {
			return err
		}
		return work()
	})
}

// LogExtension adds lines to a log that was read before.
type LogExtension struct {
	Cluster string
	// Size is the log's size when it was read, and Keep that without a torn last line.
	Size, Keep int64
	Lines      []byte
}

// ExtendLog adds all of the lines or none. It reports false if another admin's came first.
func (m *Machine) ExtendLog(_ context.Context, request LogExtension) (extended bool, err error) {
	err = m.withTrail(request.Cluster, func() error {
		log, err := os.OpenFile(m.trailPath(request.Cluster, trailLog), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return err
		}
		defer func() { _ = log.Close() }()
		if info, err := log.Stat(); err != nil || info.Size() != request.Size {
			return err
		}
		if request.Keep < request.Size {
			if err := log.Truncate(request.Keep); err != nil {
				return err
			}
		}
		if _, err := log.Write(request.Lines); err != nil {
			return errors.Join(err, log.Truncate(request.Keep))
		}
		extended = true
		return errors.Join(log.Sync(), withFolder(m.trailPath(request.Cluster), (*os.File).Sync))
	})
	return extended, err
}

// TrailUpdate changes what a host holds beside the log.
type TrailUpdate struct {
	Cluster string
	// Head, unless empty, replaces the head if that is still OldHead.
	Head, OldHead string
	// Waiting adds waiting entries by name, and Delivered removes some.
	Waiting   map[string]string
	Delivered []string
}

// UpdateTrail makes each change durable before the next.
func (m *Machine) UpdateTrail(_ context.Context, request TrailUpdate) error {
	return m.withTrail(request.Cluster, func() error {
		waiting := func(name string) string { return m.trailPath(request.Cluster, trailWaiting, filepath.Base(name)) }
		for name, text := range request.Waiting {
			if err := writeFile(waiting(name), []byte(text), 0o600); err != nil {
				return err
			}
		}
		path := m.trailPath(request.Cluster, trailHead)
		head, err := readText(path)
		if err == nil && request.Head != "" && head == request.OldHead {
			err = writeFile(path, []byte(request.Head), 0o600)
		}
		for _, name := range request.Delivered {
			err = errors.Join(err, os.RemoveAll(waiting(name)))
		}
		return err
	})
}
