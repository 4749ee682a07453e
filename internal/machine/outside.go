package machine

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ferry/internal/archive"
	"ferry/internal/drift"
	"ferry/internal/node"
)

// Outside describes what a host should hold besides its trees.
type Outside struct {
	Activation
	// Pending says that the host runs another release than Activation's, whose units and state are therefore not due.
	Pending bool
	// Current is the tree that the link of that name should lead to, or "" if that is unknown.
	Current string
	// Displaced are the commands that the plan leaves out because another program has the name. Those that Ferry once wrote are due.
	Displaced map[string]string
	// Installers are the digests of the bundle's own.
	Installers []string
}

// unitFolders are where systemd finds units, and what overrides them.
var unitFolders = []string{
	node.UnitDir, node.UnitDir + ".control", "/run/systemd/system", "/run/systemd/system.control",
	"/usr/local/lib/systemd/system", "/usr/lib/systemd/system",
}

// compareOutside writes what should be outside the trees into the reference folder, and compares it from there.
func (m *Machine) compareOutside(ctx context.Context, want Outside) (findings []drift.Finding, err error) {
	reference := m.Prefix.Tree(ReferenceFolder) + "/.outside"
	paths := map[string]bool{}
	put := func(path string, create func(at string) error) {
		paths[path] = true
		err = errors.Join(err, os.MkdirAll(filepath.Dir(reference+path), 0o700), create(reference+path))
	}
	file := func(path string, data []byte, mode fs.FileMode) {
		put(path, func(at string) error { return os.WriteFile(at, data, mode) })
	}
	links := map[string]string{}
	if want.Current != "" {
		links[m.Prefix.Current()] = m.Prefix.Tree(want.Current)
	}

	file(m.Prefix.Secret(), []byte(want.Secret), 0o600)
	if want.DigestSecret != "" {
		file(m.Prefix.DigestSecret(), []byte(want.DigestSecret), 0o600)
	}
	program, readErr := os.ReadFile(m.soundInstaller(want.Installers))
	file(m.Prefix.Installer(), program, 0o755)
	if !want.Pending {
		file(m.metadataPath(want.State.Bundle.Root), m.soundMetadata(want.Activation), 0o644)
		links[m.Prefix.State()] = m.stateTarget()
		written := m.written().Files
		for path, text := range want.Displaced {
			if _, once := written[path]; once {
				file(path, []byte(text), systemFileMode(path))
			}
		}
		for path, text := range want.SystemFiles {
			if file(path, []byte(text), systemFileMode(path)); filepath.Dir(path) == node.UnitDir {
				links[filepath.Join(node.UnitDir, "multi-user.target.wants", filepath.Base(path))] = path
			}
		}
	}
	for path, target := range links {
		put(path, func(at string) error { return os.Symlink(target, at) })
	}
	if err = errors.Join(err, readErr); err != nil {
		return nil, err
	}
	for _, path := range m.unitOverrides(want.Pending) {
		paths[path] = true
	}
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		found, err := drift.Compare(ctx, reference+path, path)
		if err != nil {
			return nil, err
		}
		if path == m.Prefix.Installer() && len(found) > 0 && found[0].Kind == drift.Changed && !found[0].AccessOnly {
			found[0].Detail = "neither the bundle's installer nor the one that you run"
		}
		findings = append(findings, found...)
	}
	if !m.managesSystem {
		return findings, nil
	}
	exposed, err := drift.Exposed(string(m.Prefix), m.Prefix.Store(), m.Prefix.Blobs(), m.Prefix.Bundles())
	return append(exposed, findings...), err
}

// unitOverrides lists all that systemd would read for Ferry's units, less the units of another release.
func (m *Machine) unitOverrides(pending bool) (paths []string) {
	if !m.managesSystem {
		return nil
	}
	for _, folder := range unitFolders {
		for _, pattern := range []string{node.UnitName("*"), node.UnitName("*") + ".*"} {
			found, _ := filepath.Glob(filepath.Join(folder, pattern))
			paths = append(paths, found...)
		}
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		unit, _, _ := strings.Cut(filepath.Base(path), ".service")
		// Drop-ins in a directory such as ferry-.service.d apply to every unit with that prefix.
		return !strings.HasSuffix(unit, "-") && !m.ownsSystemFile(filepath.Join(node.UnitDir, unit+".service"))
	})
	if pending {
		units := m.systemFiles()
		return slices.DeleteFunc(paths, func(path string) bool { return slices.Contains(units, path) })
	}
	return paths
}

// soundInstaller is the kept installer if the bundle vouches for it, and otherwise this very program.
func (m *Machine) soundInstaller(digests []string) string {
	if digest, err := drift.Digest(m.Prefix.Installer()); err == nil && slices.Contains(digests, digest) {
		return m.Prefix.Installer()
	}
	return "/proc/self/exe"
}

// soundMetadata prefers the host's own copy, since a bundle may have gained signatures since it was applied.
func (m *Machine) soundMetadata(want Activation) []byte {
	held, _ := os.ReadFile(m.metadataPath(want.State.Bundle.Root))
	if bundle, err := archive.ReadMetadata(held); err == nil && bundle.Root == want.State.Bundle.Root && len(bundle.Signatures) > 0 {
		return held
	}
	return want.Metadata
}
