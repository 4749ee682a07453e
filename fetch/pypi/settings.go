package pypi

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"ferry/fetch"
	"ferry/fetch/pypi/index"
	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/manifest"
	"ferry/manifest/requirement"
)

// chooseIndexes returns the indexes to query, in order. It also gives the client the credentials of per-package indexes.
func chooseIndexes(client *fetch.Client, m *manifest.Manifest) ([]index.Index, error) {
	var project index.Settings
	if m.Python != nil {
		set := &m.Python.Wanted
		project = index.Settings{Default: index.NewSetting(set.Index), KeepsUserExtra: set.IndexIsConfigured, IsHashPinned: set.IsHashPinned()}
		for _, extra := range set.ExtraIndexes {
			project.Extra = append(project.Extra, index.NewSetting(extra))
		}
		for _, address := range slices.AppendSeq(slices.Clone(set.NamedIndexes), maps.Values(set.PackageIndexes)) {
			client.AdoptRegistry(fetch.PythonIndex, index.NewSetting(address).Address)
		}
	}
	return index.Choose(client, project)
}

// moveMirrorsLast puts the indexes that mirror the public one after the others, so that they cannot shadow a private package.
// It is for pip's options, which give indexes no order. A mirror is recognised by the package pip.
func moveMirrorsLast(ctx context.Context, client *fetch.Client, indexes []index.Index) []index.Index {
	var others, mirrors []index.Index
	for _, source := range indexes {
		isMirror := source == index.Public()
		if !isMirror {
			// An index that fails counts as private, and the first lookup reports the failure.
			_, isMirror, _ = source.Files(ctx, client, "pip", func(string) bool { return false })
		}
		if isMirror {
			mirrors = append(mirrors, source)
		} else {
			others = append(others, source)
		}
	}
	return append(others, mirrors...)
}

// selectIndexes returns the indexes that may provide the package name.
func (c *catalog) selectIndexes(name string) ([]index.Index, error) {
	address, found := c.Manifest.Python.Wanted.PackageIndexes[name]
	if !found {
		return c.indexes, nil
	}
	only, err := index.Register(c.client, index.NewSetting(address))
	return []index.Index{only}, err
}

// checkProject refuses a target that the project excludes, and an index that it states but that would not be queried.
// An index that supplied one of locked was queried, whatever this machine's settings are.
func checkProject(client *fetch.Client, m *manifest.Manifest, python *content.Component, locked []content.Artifact) error {
	set := &m.Python.Wanted
	for _, arch := range m.Target.Arch {
		if err := set.CheckEnvironment(requirement.Environment{Python: manifest.Series(python.Version+".0", 3), Arch: arch}); err != nil {
			return err
		}
	}
	if len(set.RequiredIndexes) == 0 || set.IsHashPinned() {
		return nil
	}
	indexes, err := chooseIndexes(client, m)
	if err != nil {
		return err
	}
	var problems []error
	for _, required := range set.RequiredIndexes {
		stated, _ := index.Register(client, index.NewSetting(required)) // an invalid address is never among indexes
		isQueried := slices.Contains(indexes, stated) || slices.ContainsFunc(locked, func(wheel content.Artifact) bool {
			return strings.HasPrefix(wheel.URL, strings.TrimSuffix(string(stated), "/simple")+"/")
		})
		// Any default index stands for the public one, as a mirror does.
		if stated != index.Public() && !isQueried {
			problems = append(problems, fault.Input("%s names an index that would not be queried, so its packages could be replaced by those of %s", required.Origin, describeIndexes(indexes)).
				Fix("name the same index in python.index or with --extra-index-url in a requirements file, or use an export with hashes"))
		}
	}
	return errors.Join(problems...)
}

// CheckLock returns an error if the locked wheels contradict a project setting that the lock's input digests do not cover.
func CheckLock(client *fetch.Client, m *manifest.Manifest, release *content.Release) error {
	python, wheels := release.Find(content.KindPython), release.Find(content.KindWheel)
	if m.Python == nil || python == nil || wheels == nil {
		return nil
	}
	problems := []error{checkProject(client, m, python, wheels.Artifacts)}
	for _, wheel := range wheels.Artifacts {
		problems = append(problems, m.Python.Wanted.Blocked[wheel.Name])
	}
	return errors.Join(problems...)
}
