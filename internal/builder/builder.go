// Package builder turns a manifest into a signed bundle. It runs no downloaded package's code.
package builder

import (
	"context"
	"errors"
	"slices"

	"ferry/fetch"
	"ferry/internal/archive"
	"ferry/internal/changes"
	"ferry/internal/content"
	"ferry/internal/locker"
	"ferry/internal/term"
	"ferry/manifest"
)

// Options says what Build writes.
type Options struct {
	Output string
	// Locked makes a missing or stale lock an error.
	Locked     bool
	Installers locker.Installers
	// Since is the path of the bundle or lock that a delta builds on, or empty.
	Since string
	// Archive has the signers and the shape of the output. Build sets its Open, UI and Delta.
	Archive archive.Options
}

// Result is a finished build.
type Result struct {
	Release content.Release
	*archive.Created
}

type job struct {
	Options
	client *fetch.Client
	m      *manifest.Manifest
	ui     *term.UI
	base   changes.Side
}

// Build locks if need be, downloads what the cache lacks, and writes the bundle.
//
// Writing hashes every file, so the first attempt trusts any that has the right size. Only if one
// proves to have changed does a second attempt check them all beforehand, locking a changed local
// file again and replacing a damaged cache entry.
func Build(ctx context.Context, client *fetch.Client, m *manifest.Manifest, ui *term.UI, options Options) (result Result, err error) {
	j := &job{Options: options, client: client, m: m, ui: ui}
	// The base may be the very lock that is about to be replaced.
	if options.Since != "" {
		if j.base, err = changes.Read(options.Since); err != nil {
			return result, err
		}
		if err := j.spareBase(); err != nil {
			return result, err
		}
	}
	if err := archive.CheckOutput(options.Output, options.Archive); err != nil {
		return result, err
	}
	for bySize := true; ; bySize = false {
		lock, err := locker.Lock(ctx, client, m, ui, locker.Options{Frozen: options.Locked, BySize: bySize, Installers: options.Installers.Component})
		if err != nil {
			return result, err
		}
		if lock.Written {
			for _, move := range lock.Moves() {
				ui.Stepf("%s", move)
			}
			ui.Stepf("Wrote %s", m.LockPath())
		}
		if err := j.checkBaseLock(&lock.Release); err != nil && bySize {
			continue // a local file may have changed and kept its size
		} else if err != nil {
			return result, err
		}
		paths, err := j.gather(ctx, &lock.Release, bySize)
		if err != nil {
			return result, err
		}
		created, err := j.write(ctx, lock.Release, paths)
		if changed := errors.Is(err, archive.ErrChanged) || errors.Is(err, fetch.ErrMismatch); !changed || !bySize {
			if result = (Result{lock.Release, created}); err == nil {
				j.warnOfSameVersion(result)
			}
			return result, err
		}
		ui.Stepf("A file is not what the lock pins; checking them all")
	}
}

func (j *job) write(ctx context.Context, release content.Release, paths map[string]string) (*archive.Created, error) {
	bill, err := j.sbom(ctx, &release, paths)
	if err != nil {
		return nil, err
	}
	release.Components = append(slices.Clone(release.Components), bill)
	if j.base.Release != nil {
		j.Archive.Delta = archive.NewDelta(&release, j.base.Release, j.base.Root)
	}
	j.Archive.Open = func(a content.Artifact) (string, error) { return paths[a.SHA256], nil }
	j.Archive.UI = j.ui
	return archive.Create(ctx, j.Output, release, j.Archive)
}
