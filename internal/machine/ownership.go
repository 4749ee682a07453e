package machine

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"ferry/internal/fault"
	"ferry/internal/node"
)

// ownershipRecord is the content of a root's node.OwnershipFile.
type ownershipRecord struct {
	// Prefix is that of the installation that uses the root.
	Prefix node.Prefix `json:"prefix"`
	// Directories are relative to the root, which is "." if Ferry created it too.
	Directories []string `json:"directories"`
}

// readOwnershipRecord returns nil if root has no valid record.
func readOwnershipRecord(root string) (record *ownershipRecord) {
	if json.Unmarshal(readStart(filepath.Join(root, node.OwnershipFile)), &record) != nil {
		return nil
	}
	return record
}

func (m *Machine) writeOwnershipRecord(root string, directories []string) error {
	text, err := json.Marshal(ownershipRecord{m.Prefix, slices.Compact(slices.Sorted(slices.Values(directories)))})
	path := filepath.Join(root, node.OwnershipFile)
	if text = append(text, '\n'); err != nil || slices.Equal(readStart(path), text) {
		return err
	}
	return writeFile(path, text, 0o644)
}

// listContents returns the sorted entries of a directory, less lost+found and Ferry's hidden files.
func listContents(directory string) ([]string, error) {
	names, err := entries(directory)
	maps.DeleteFunc(names, func(name string, _ bool) bool {
		return name == "lost+found" || strings.HasPrefix(name, ".ferry.") || strings.HasPrefix(name, "."+node.OwnershipFile) || name == node.OwnershipFile
	})
	return slices.Sorted(maps.Keys(names)), err
}

func isEmptyDirectory(path string) bool {
	names, err := listContents(path)
	return err == nil && len(names) == 0
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// inspectPrefix reports whether Ferry has used the prefix and, if not, the entries that prevent its use.
func (m *Machine) inspectPrefix() (isOwned bool, foreignEntries []string, err error) {
	prefix := string(m.Prefix)
	names, err := listContents(prefix) // first, since a concurrent claim writes the record before any entry
	if err != nil || readOwnershipRecord(prefix) != nil || m.isUnrecordedInstallation() {
		return err == nil, nil, err
	}
	return false, slices.DeleteFunc(names, func(name string) bool { return isEmptyMountPoint(filepath.Join(prefix, name)) }), nil
}

func isEmptyMountPoint(path string) bool {
	var self, parent unix.Stat_t
	return unix.Lstat(path, &self) == nil && unix.Stat(filepath.Dir(path), &parent) == nil && self.Dev != parent.Dev && isEmptyDirectory(path)
}

// claimPrefix precedes the first write to the prefix, and fails if that is a foreign directory.
func (m *Machine) claimPrefix() error {
	isOwned, foreignEntries, err := m.inspectPrefix()
	if isOwned || err != nil || len(foreignEntries) > 0 {
		return errors.Join(err, m.Prefix.RequireUsable(foreignEntries))
	}
	return m.writeOwnershipRecord(string(m.Prefix), nil)
}

// ownership maps each root to the directories in it that Ferry created, as in an ownershipRecord.
type ownership struct {
	created map[string][]string
	// otherPrefixes maps the roots that another installation on this host uses to its prefix.
	otherPrefixes map[string]node.Prefix
}

func (m *Machine) readOwnership(ctx context.Context, directories []node.ManagedDirectory) ownership {
	result := ownership{map[string][]string{}, map[string]node.Prefix{}}
	isUnrecorded := readOwnershipRecord(string(m.Prefix)) == nil && m.isUnrecordedInstallation()
	for _, directory := range directories {
		switch record := readOwnershipRecord(directory.Root); {
		case record == nil:
			if isUnrecordedDirectory(ctx, directory, isUnrecorded) {
				result.created[directory.Root] = append(result.created[directory.Root], listAncestors(directory)...)
			}
		case directory.Root != string(m.Prefix) && m.isOtherInstallation(record.Prefix):
			result.otherPrefixes[directory.Root] = record.Prefix
		default:
			result.created[directory.Root] = record.Directories
		}
	}
	return result
}

func (m *Machine) isOtherInstallation(prefix node.Prefix) bool {
	other, err := os.Stat(prefix.State())
	own, _ := os.Stat(m.Prefix.State())
	return err == nil && !os.SameFile(own, other)
}

// listAncestors returns the directory and its parents up to the root, relative to the root.
func listAncestors(directory node.ManagedDirectory) (paths []string) {
	for path := strings.TrimPrefix(directory.Path, directory.Root+"/"); path != "." && path != "/"; path = filepath.Dir(path) {
		paths = append(paths, path)
	}
	return append(paths, ".")
}

func (o ownership) owns(directory node.ManagedDirectory) bool {
	return slices.Contains(o.created[directory.Root], listAncestors(directory)[0])
}

// isForeign reports whether Ferry must not use the directory. An empty one is usable if it needs no chown.
func (o ownership) isForeign(ctx context.Context, directory node.ManagedDirectory) bool {
	if o.otherPrefixes[directory.Root] != "" {
		return true
	}
	info, err := os.Lstat(directory.Path)
	if err != nil || o.owns(directory) {
		return false
	}
	return !info.IsDir() || !isEmptyDirectory(directory.Path) || !hasOwner(ctx, info, directory.Owner)
}

// listForeignPaths returns the existing paths that a plan may name, and that Ferry did not create.
func (m *Machine) listForeignPaths(ctx context.Context, directories []node.ManagedDirectory) (paths []string) {
	if !m.hasBegunActivation() {
		paths = slices.DeleteFunc(m.Prefix.ActivationFiles(), func(path string) bool { return !exists(path) })
	}
	owned := m.readOwnership(ctx, directories)
	for _, directory := range directories {
		if owned.isForeign(ctx, directory) {
			paths = append(paths, directory.Path)
		}
	}
	return append(paths, m.listForeignSystemFiles()...)
}

// Claim asks for directories to be recorded as Ferry's, before they are created.
type Claim struct {
	// Directories has all of the host's managed directories, and Planned those that are to be used.
	Directories []node.ManagedDirectory
	Planned     []node.Folder
}

// Claim updates the record of each root. It changes nothing if a planned directory is foreign.
func (m *Machine) Claim(ctx context.Context, request Claim) error {
	owned := m.readOwnership(ctx, request.Directories)
	for _, directory := range request.Directories {
		if !slices.Contains(request.Planned, directory.Folder) {
			continue
		}
		if owned.isForeign(ctx, directory) {
			return fault.Check("directory %s was not created by this Ferry installation", directory.Path).Fix("run 'ferry-install check'")
		}
		for index, path := range listAncestors(directory) {
			if index == 0 || !exists(filepath.Join(directory.Root, path)) {
				owned.created[directory.Root] = append(slices.Clip(owned.created[directory.Root]), path)
			}
		}
	}
	// The prefix comes last: once it has a record, it no longer identifies unrecorded directories.
	prefix := string(m.Prefix)
	for root, created := range owned.created {
		if root != prefix {
			if err := m.writeOwnershipRecord(root, created); err != nil {
				return err
			}
		}
	}
	return m.writeOwnershipRecord(prefix, owned.created[prefix])
}
