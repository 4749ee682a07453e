package machine

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"ferry/internal/firewall"
	"ferry/internal/node"
)

// Removal says what goes besides the software.
type Removal struct {
	Directories []node.ManagedDirectory
	// Purge deletes data and logs. Without it, only the temporary directory of Directories is deleted.
	Purge bool
}

// Uninstall removes the daemons, units, commands, firewall table and software. The accounts stay,
// since they own the data, and so do the audit trail and the copies of hand-edited files.
// It returns the directories that were due for deletion, and that remain because Ferry did not create all of their content.
func (m *Machine) Uninstall(ctx context.Context, request Removal) (retained []string, err error) {
	isOwned, foreignEntries, err := m.inspectPrefix()
	if err := errors.Join(err, m.Prefix.RequireUsable(foreignEntries)); err != nil {
		return nil, err
	}
	owned := m.readOwnership(ctx, request.Directories)
	if isOwned {
		if err := m.removeServices(ctx); err != nil {
			return nil, err
		}
		if err := m.removeSoftware(); err != nil {
			return nil, err
		}
	}
	for _, directory := range request.Directories {
		if !request.Purge && directory.Path != m.Prefix.Temp() {
			continue
		}
		if owned.owns(directory) && !crossesSymlink(directory.Root, directory.Path) {
			if err := removeEntries(directory.Path, directory.MatchesEntry); err != nil {
				return nil, err
			}
			_ = unix.Rmdir(directory.Path)
		}
		if exists(directory.Path) && !isEmptyDirectory(directory.Path) {
			retained = append(retained, directory.Path)
		}
	}
	// In reverse order, a root comes before the root that contains it.
	for _, root := range slices.Backward(slices.Sorted(maps.Keys(owned.created))) {
		err = errors.Join(err, m.releaseRoot(root, owned.created[root], request.Purge))
	}
	return retained, err
}

func (m *Machine) removeServices(ctx context.Context) error {
	running, err := m.running(ctx)
	if err != nil {
		return err
	}
	if err := each(slices.Collect(maps.Keys(running)), func(name string) error { return m.supervisor().stop(ctx, name) }); err != nil || !m.managesSystem {
		return err
	}
	if err := m.removeSystemFiles(ctx, nil); err != nil || !firewall.Up() {
		return err
	}
	return firewall.Remove()
}

func (m *Machine) removeSoftware() error {
	paths := []string{m.markPath(SmokeMark), m.markPath(ListsMark), m.markPath(UnfinishedMark)}
	if m.hasBegunActivation() {
		paths = append(paths, m.Prefix.ActivationFiles()...)
	}
	var problems []error
	for _, path := range paths {
		problems = append(problems, removeIfThere(path))
	}
	problems = append(problems, m.removeExcept(nil, m.removeTree), removeEntries(m.records(), treePattern.MatchString),
		removeEntries(m.Prefix.Store(), func(name string) bool { return name == ".staging" || name == ReferenceFolder }))
	for _, directory := range []string{m.Prefix.Store(), m.Prefix.Blobs(), m.Prefix.Bundles(), m.records()} {
		_ = unix.Rmdir(directory) // one that has other entries stays
	}
	return errors.Join(problems...)
}

// releaseRoot drops the deleted directories from a root's record. With purge it first deletes the
// empty ones, and then the record and the root, unless that is the prefix, which has the audit log.
func (m *Machine) releaseRoot(root string, created []string, purge bool) error {
	var remaining []string
	for _, name := range slices.Backward(slices.Compact(slices.Sorted(slices.Values(created)))) {
		path := filepath.Join(root, name)
		if purge && name != "." && filepath.IsLocal(name) && !crossesSymlink(root, path) {
			_ = unix.Rmdir(path)
		}
		if exists(path) {
			remaining = append(remaining, name)
		}
	}
	if purge && root != string(m.Prefix) && !slices.ContainsFunc(remaining, func(name string) bool { return name != "." }) {
		err := removeIfThere(filepath.Join(root, node.OwnershipFile))
		if len(remaining) > 0 {
			_ = unix.Rmdir(root)
		}
		return err
	}
	if readOwnershipRecord(root) == nil {
		return nil
	}
	return m.writeOwnershipRecord(root, remaining)
}

// crossesSymlink reports whether path, or a directory between root and path, is a symbolic link.
func crossesSymlink(root, path string) bool {
	for ; len(path) > len(root); path = filepath.Dir(path) {
		if _, err := os.Readlink(path); err == nil {
			return true
		}
	}
	return false
}

// listDeletable returns the sorted names in directory that match. It has none if directory is a symbolic link.
func listDeletable(directory string, matches func(name string) bool) ([]string, error) {
	if info, err := os.Lstat(directory); err == nil && !info.IsDir() {
		return nil, nil
	}
	names, err := entries(directory)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(names)), func(name string) bool { return !matches(name) }), err
}

func removeEntries(directory string, matches func(name string) bool) error {
	names, err := listDeletable(directory, matches)
	for _, name := range names {
		err = errors.Join(err, os.RemoveAll(filepath.Join(directory, name)))
	}
	return err
}
