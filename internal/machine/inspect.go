package machine

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"ferry/internal/drift"
)

// ReferenceFolder is where, in the store, trees are built again to be compared with the installed ones.
const ReferenceFolder = ".reference"

// Inspection asks how a host differs from what it should hold.
type Inspection struct {
	// Trees are in the ReferenceFolder.
	Trees []string
	// Interpreter is where the trees' Python is installed, or "" if there is none to trust.
	Interpreter string
	Outside     Outside
	// Mend asks for the findings to be put right too.
	Mend bool
}

// Inspected is the outcome of an Inspection.
type Inspected struct {
	Findings []drift.Finding
	// Kept lists the copies of what mending discarded.
	Kept []string
}

// CheckBlobs takes the sizes of some blobs by their digests, and returns the blobs that are not sound.
// It leaves each of those as staging expects a half-received one.
func (m *Machine) CheckBlobs(ctx context.Context, sizes map[string]int64) ([]drift.Finding, error) {
	findings := make([]drift.Finding, len(sizes))
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	for i, wanted := range slices.Sorted(maps.Keys(sizes)) {
		group.Go(func() error {
			path := filepath.Join(m.Prefix.Blobs(), filepath.Base(wanted))
			if digest, _ := drift.Digest(path); digest == wanted || ctx.Err() != nil {
				return ctx.Err()
			}
			findings[i] = drift.Finding{Path: path, Kind: drift.Changed}
			info, err := os.Lstat(path)
			switch {
			case errors.Is(err, fs.ErrNotExist):
				findings[i].Kind = drift.Missing
				return nil
			case err == nil && info.Mode().IsRegular():
				return os.Truncate(path, min(info.Size(), sizes[wanted]))
			}
			return os.RemoveAll(path)
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(findings, func(f drift.Finding) bool { return f.Kind == "" }), err
}

// DropReference removes the ReferenceFolder.
func (m *Machine) DropReference() error { return os.RemoveAll(m.Prefix.Tree(ReferenceFolder)) }

// Inspect compares the host with the ReferenceFolder, which it then removes.
func (m *Machine) Inspect(ctx context.Context, request Inspection) (result Inspected, err error) {
	defer func() { err = errors.Join(err, m.DropReference()) }()
	if result.Findings, err = m.compare(ctx, request); err != nil {
		return result, err
	}
	if request.Mend {
		result.Kept, err = m.mend(ctx, result.Findings)
		return result, err
	}
	if request.Outside.Pending {
		edits, err := m.written().Edits()
		result.Findings = append(result.Findings, slices.DeleteFunc(edits, func(edit drift.Finding) bool {
			return slices.ContainsFunc(request.Trees, func(tree string) bool { return isWithin(edit.Path, m.Prefix.Tree(tree)) })
		})...)
		return result, err
	}
	return result, nil
}

func (m *Machine) compare(ctx context.Context, request Inspection) ([]drift.Finding, error) {
	reference := m.Prefix.Tree(ReferenceFolder)
	interpreter := request.Interpreter
	if inside, bundled := strings.CutPrefix(interpreter, m.Prefix.Store()+"/"); bundled {
		interpreter = filepath.Join(reference, inside)
	}
	found := make([][]drift.Finding, len(request.Trees))
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	for i, tree := range request.Trees {
		group.Go(func() (err error) {
			if found[i], err = drift.Compare(ctx, filepath.Join(reference, tree), m.Prefix.Tree(tree)); err == nil && interpreter != "" {
				found[i], err = drift.WithoutSoundBytecode(ctx, interpreter, found[i])
			}
			return err
		})
	}
	outside, err := m.compareOutside(ctx, request.Outside)
	err = errors.Join(err, group.Wait())
	return slices.Concat(append(found, outside)...), err
}

func (m *Machine) mend(ctx context.Context, findings []drift.Finding) (kept []string, err error) {
	if len(findings) == 0 {
		return nil, nil
	}
	sync := func() error {
		return withFolder(string(m.Prefix), func(folder *os.File) error { return unix.Syncfs(int(folder.Fd())) })
	}
	if kept, err = drift.Keep(findings, m.keptFolder()); err != nil {
		return nil, err
	}
	if err := sync(); err != nil {
		return nil, err
	}
	err = errors.Join(drift.Mend(findings), sync())
	if m.managesSystem && hasSystemd() {
		err = errors.Join(err, systemctl(ctx, "daemon-reload"))
	}
	return kept, err
}
