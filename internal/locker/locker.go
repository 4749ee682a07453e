// Package locker turns a manifest into a lock. It resolves only the parts that changed.
package locker

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"ferry/fetch"
	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/outfile"
	"ferry/internal/term"
	"ferry/manifest"
)

// Options says how far Lock may go.
type Options struct {
	// Frozen makes a missing or stale lock an error.
	Frozen bool
	// Upgrade lets go of the pins that Names lists, or of all if it is empty.
	Upgrade bool
	Names   []string
	// MayBuild lets resolvers run the builds that the manifest names. It is false where a signing key is at hand.
	MayBuild bool
	// BySize takes a local file of the pinned size to be unchanged, for a caller that will hash it anyway.
	BySize bool
	// Installers is what FindInstallers returned.
	Installers content.Component
}

// Result is a lock that is up to date, and on disk.
type Result struct {
	*manifest.Lock
	// Previous is the release that the lock held before, which is empty if there was no lock.
	Previous content.Release
	Written  bool
}

var lockKind = outfile.Kind{Name: "a Ferry lock", Matches: func(file *os.File) bool {
	_, err := manifest.ReadLock(file.Name())
	return err == nil
}}

// job is one run of Lock.
type job struct {
	Options
	client *fetch.Client
	m      *manifest.Manifest
	ui     *term.UI

	previous content.Release
	// stale holds the keys of manifest.Inputs whose pins may no longer be right.
	stale map[string]bool
	// mavenModel is the previous lock's, until the Maven step replaces it.
	mavenModel *manifest.MavenModel
}

// Lock brings a manifest's lock up to date. The client can then download its runtimes and files.
func Lock(ctx context.Context, client *fetch.Client, m *manifest.Manifest, ui *term.UI, options Options) (Result, error) {
	if err := m.CheckStack(m.Stack()); err != nil {
		return Result{}, err
	}
	if m.JDK == nil && (m.Spark != nil || m.Hadoop != nil) {
		ui.Warnf("%s has no [jdk], and ferry-install refuses Spark or Hadoop without one; add [jdk] with version = \"17\"", m.TOML.Name)
	}
	inputs, err := m.Inputs()
	if err != nil {
		return Result{}, err
	}
	old, err := manifest.ReadLock(m.LockPath())
	if errors.Is(err, fs.ErrNotExist) && !options.Frozen {
		old = &manifest.Lock{}
	} else if err != nil {
		return Result{}, err
	}
	j := &job{Options: options, client: client, m: m, ui: ui, previous: old.Release}
	if m.Maven != nil && len(m.Maven.Projects) > 0 {
		j.mavenModel = old.MavenModel
	}
	j.adoptAddresses()
	if j.stale, err = j.findStale(ctx, old, inputs); err != nil {
		return Result{}, err
	}
	if len(j.stale) == 0 && !options.Upgrade {
		return Result{Lock: old, Previous: old.Release}, nil
	}
	if options.Frozen {
		return Result{}, staleError(m, slices.Sorted(maps.Keys(j.stale)))
	}
	if err := j.checkNames(); err != nil {
		return Result{}, err
	}

	if err := lockKind.CheckReplace(m.LockPath()); err != nil {
		return Result{}, err
	}

	lock := &manifest.Lock{Inputs: inputs}
	if lock.Release, err = j.resolve(ctx); err != nil {
		return Result{}, err
	}
	lock.MavenModel = j.mavenModel
	if len(lock.Components) == 1 {
		ui.Warnf("%s asks for nothing, so the bundle will hold only the installer", m.TOML.Name)
	}
	text, err := lock.Encode()
	if err != nil {
		return Result{}, err
	}
	return Result{Lock: lock, Previous: old.Release, Written: true}, outfile.Write(m.LockPath(), lockKind, text)
}

func staleError(m *manifest.Manifest, parts []string) error {
	remedy := "run 'ferry-bundle lock' and review what it changes"
	if slices.Contains(parts, string(content.KindInstaller)) {
		remedy += ", or use the release of Ferry that made the lock"
	}
	return fault.Input("%s is out of date, and --locked forbids updating it; what changed: %s", m.LockPath(), strings.Join(parts, ", ")).Fix("%s", remedy)
}
