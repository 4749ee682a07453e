package machine

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// InUse names the bundles, besides the kept ones, whose software some process on this host uses.
func (m *Machine) InUse(ctx context.Context, kept []string) ([]string, error) {
	held, err := m.bundles()
	if err != nil {
		return nil, err
	}
	used := m.treesInUse()
	needed, _, err := m.needs(ctx, kept)
	maps.DeleteFunc(used, func(tree string, _ bool) bool { return needed[tree] })
	var roots []string
	for root := range held {
		release, readErr := m.Release(ctx, root)
		if err = errors.Join(err, readErr); slices.ContainsFunc(release.Trees, func(tree string) bool { return used[tree] }) {
			roots = append(roots, root)
		}
	}
	return roots, err
}

// needs returns the trees and the blobs of some bundles, and whether each that is held has a record of them.
func (m *Machine) needs(ctx context.Context, roots []string) (names map[string]bool, complete bool, err error) {
	names, complete = map[string]bool{}, true
	for _, root := range roots {
		release, err := m.Release(ctx, root)
		if err != nil {
			return nil, false, err
		}
		if _, err := os.Stat(m.metadataPath(root)); err == nil && release.Trees == nil {
			complete = false
		}
		for _, name := range slices.Concat(release.Trees, release.Blobs) {
			names[name] = true
		}
	}
	return names, complete, nil
}

// treesInUse finds the trees that processes name or map, and those that a release among them links to.
func (m *Machine) treesInUse() map[string]bool {
	mention := regexp.MustCompile(`/store/([a-z0-9-]+-[0-9a-f]{16})`)
	used := map[string]bool{}
	note := func(text string) {
		for _, match := range mention.FindAllStringSubmatch(text, -1) {
			used[match[1]] = true
		}
	}
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		for _, file := range []string{"cmdline", "environ", "maps"} {
			text, _ := os.ReadFile(filepath.Join(process, file)) // it may have ended
			note(string(text))
		}
		folder, _ := os.Readlink(process + "/cwd")
		note(folder)
	}
	for _, tree := range slices.Collect(maps.Keys(used)) {
		if strings.HasPrefix(tree, "release-") {
			links, _ := filepath.Glob(m.Prefix.Tree(tree) + "/*")
			for _, link := range links {
				target, _ := os.Readlink(link)
				note(target)
			}
		}
	}
	return used
}

// Prune removes all that belongs to no kept bundle and that no process uses.
// It reports false, and removes nothing, if a kept bundle has no record of what belongs to it.
func (m *Machine) Prune(ctx context.Context, kept []string) (bool, error) {
	needed, complete, err := m.needs(ctx, kept)
	if err != nil || !complete {
		return false, err
	}
	maps.Copy(needed, m.treesInUse())
	for _, root := range kept {
		needed[root] = true
	}
	return true, m.removeExcept(needed, m.pruneTree)
}

// removeExcept takes the metadata last, so that an interrupted run is taken up again.
func (m *Machine) removeExcept(needed map[string]bool, remove func(tree string) error) error {
	trees, err := listDeletable(m.Prefix.Store(), func(name string) bool { return treePattern.MatchString(name) && !needed[name] })
	if err := errors.Join(err, m.emptyTrash()); err != nil {
		return err
	}
	for _, tree := range trees {
		if err := remove(tree); err != nil {
			return err
		}
	}
	for _, directory := range []string{m.Prefix.Blobs(), m.Prefix.Bundles()} {
		if err := removeEntries(directory, func(name string) bool {
			match := digestPattern.FindStringSubmatch(name)
			return match != nil && !needed[match[1]]
		}); err != nil {
			return err
		}
	}
	return nil
}

const trashDirectory = ".trash"

func (m *Machine) emptyTrash() error {
	return removeEntries(m.Prefix.Store(), func(name string) bool { return name == trashDirectory })
}

// removeTree renames the tree first, so that a partial tree never has a tree's name.
func (m *Machine) removeTree(tree string) error {
	if err := errors.Join(os.Rename(m.Prefix.Tree(tree), m.Prefix.Tree(trashDirectory)), withFolder(m.Prefix.Store(), (*os.File).Sync)); err != nil {
		return err
	}
	return m.emptyTrash()
}

func removeIfThere(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
