package machine

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"ferry/internal/node"
)

// Bounds on what is collected.
const (
	// maxTail is how much of a file's end is taken.
	maxTail = 1 << 20
	// maxLogs is how many files of one log folder are taken, the newest first.
	maxLogs = 12
)

// Collection names what a host may no longer, or not yet, remember.
type Collection struct{ Cluster, LogDir string }

type collector struct {
	archive *tar.Writer
	// notes say what was left out or cut, a line each.
	notes strings.Builder
	// broken is the stream's failure. A file's is only a note.
	broken error
}

// Collect writes this host's logs, configs, units, state and audit trail as a tar of text files. They may hold secrets.
func (m *Machine) Collect(ctx context.Context, request Collection, to io.Writer) error {
	c := &collector{archive: tar.NewWriter(to)}
	state, err := m.State()
	c.note(m.Prefix.State(), err)
	if state != nil {
		request.LogDir = state.LogDir
		for _, service := range state.Services {
			c.folder("services/"+service.Name, m.Prefix.Tree(service.Tree), maxTail)
		}
	}
	c.folder("current", m.Prefix.Current(), maxTail)
	c.folder("audit", m.trailPath(request.Cluster), MaxTrailLog)
	c.logs(request.LogDir)

	c.trusted("state.json", m.Prefix.State())
	paths := []string{"/etc/os-release", "/etc/hosts"}
	if m.managesSystem {
		paths = append(paths, m.systemFiles()...)
	}
	for _, path := range paths {
		c.trusted("system"+path, path)
	}
	if m.managesSystem && hasSystemd() {
		journal, err := system(ctx, "journalctl", "--no-pager", "--output=short-iso", "--lines=2000", "--unit="+node.UnitName("*"))
		c.note("the journal", err)
		c.add("system/journal.txt", []byte(journal[max(0, len(journal)-maxTail):]+"\n"), time.Now())
	}
	if c.notes.Len() > 0 {
		c.add("notes.txt", []byte(c.notes.String()), time.Now())
	}
	return errors.Join(c.broken, c.archive.Close())
}

func (c *collector) note(what string, err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		fmt.Fprintf(&c.notes, "%s: %v\n", what, err)
	}
}

func (c *collector) add(name string, text []byte, modified time.Time) {
	if c.broken == nil {
		c.broken = c.archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(text)), ModTime: modified})
	}
	if c.broken == nil {
		_, c.broken = c.archive.Write(text)
	}
}

// trusted takes a file that only the host's admin could have made a link.
func (c *collector) trusted(name, path string) {
	real, err := filepath.EvalSymlinks(path)
	if c.note(path, err); err == nil {
		c.file(name, real, maxTail)
	}
}

// folder takes the files under one of Ferry's own folders. Its links lead to software, and are left out.
func (c *collector) folder(name, path string, limit int64) {
	real, err := filepath.EvalSymlinks(path)
	if c.note(path, err); err != nil {
		return
	}
	c.note(path, fs.WalkDir(os.DirFS(real), ".", func(below string, entry fs.DirEntry, err error) error {
		if c.note(filepath.Join(path, below), err); err == nil && entry.Type().IsRegular() {
			c.file(name+"/"+below, filepath.Join(real, below), limit)
		}
		return nil
	}))
}

// logs goes no deeper than each daemon's own folder, so no part of a path but the last is a daemon's to replace.
func (c *collector) logs(root string) {
	folders, err := os.ReadDir(root)
	c.note(root, err)
	for _, folder := range folders {
		path := filepath.Join(root, folder.Name())
		if !folder.IsDir() {
			c.file("logs/"+folder.Name(), path, maxTail)
			continue
		}
		names, err := newestFirst(path)
		if c.note(path, err); len(names) > maxLogs {
			c.note(path, fmt.Errorf("%d older files were left out", len(names)-maxLogs))
		}
		for _, name := range names[:min(len(names), maxLogs)] {
			c.file("logs/"+folder.Name()+"/"+name, filepath.Join(path, name), maxTail)
		}
	}
}

// file takes the last whole lines of a text file. Half a line could hold half a secret, which no mask would find.
func (c *collector) file(name, path string, limit int64) {
	text, info, err := readTail(path, limit)
	if c.note(path, err); err != nil {
		return
	}
	if info.Size() > limit {
		_, text, _ = bytes.Cut(text, []byte("\n"))
		c.note(path, fmt.Errorf("only the last %d of %d bytes were taken", len(text), info.Size()))
	}
	if !strings.HasSuffix(http.DetectContentType(text), "charset=utf-8") {
		c.note(path, errors.New("left out, since it is not text and so cannot be masked"))
		return
	}
	c.add(name, text, info.ModTime())
}
