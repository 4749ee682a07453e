package locker

import (
	"context"
	"slices"
	"strings"

	"ferry/fetch"
	"ferry/fetch/pypi"
	"ferry/internal/content"
	"ferry/manifest"
)

// findStale compares a lock with the manifest, the local files that it pins, and this Ferry's installers.
func (j *job) findStale(ctx context.Context, old *manifest.Lock, inputs map[string]string) (map[string]bool, error) {
	stale := map[string]bool{}
	j.m.Migrate(old, inputs)
	for _, key := range old.Changed(inputs) {
		stale[key] = true
	}
	if pypi.CheckLock(j.client, j.m, &old.Release) != nil {
		stale[string(content.KindWheel)] = true
	}
	if changed, err := j.hasMavenModelChanged(); err != nil {
		return nil, err
	} else if changed {
		stale[string(content.KindMaven)] = true
	}
	copies := map[string]int{}
	for _, a := range old.Artifacts() {
		copies[a.SHA256]++
	}
	for _, component := range old.Components {
		local := slices.DeleteFunc(slices.Clone(component.Artifacts), func(a content.Artifact) bool { return a.Path == "" })
		intact, _ := fetch.Each(local, func(a content.Artifact) (bool, error) {
			// Of files pinned to the same bytes, the caller reads only one.
			return j.isIntact(ctx, a, j.BySize && copies[a.SHA256] == 1), nil
		})
		if slices.Contains(intact, false) {
			stale[string(component.Kind)] = true
		}
	}
	pinned := old.Find(content.KindInstaller)
	if pinned == nil || !slices.EqualFunc(pinned.Artifacts, j.Installers.Artifacts, func(a, b content.Artifact) bool { return a.SHA256 == b.SHA256 }) {
		stale[string(content.KindInstaller)] = true
	}
	return stale, ctx.Err()
}

// hasMavenModelChanged reports whether Maven must read the projects again.
// A lock without a record stays valid, except for a command that may run Maven and write the record.
func (j *job) hasMavenModelChanged() (bool, error) {
	if j.mavenModel == nil {
		return j.m.Maven != nil && len(j.m.Maven.Projects) > 0 && j.MayBuild && !j.Frozen, nil
	}
	changed, err := j.m.ListChangedMavenInputs(j.mavenModel)
	if len(changed) > 0 {
		j.ui.Stepf("Changed since maven.projects was locked: %s", strings.Join(changed, ", "))
	}
	return len(changed) > 0, err
}

func (j *job) isIntact(ctx context.Context, local content.Artifact, bySize bool) bool {
	if _, found := j.client.Unchecked(local); !found || bySize {
		return found
	}
	_, err := j.client.Artifact(ctx, local)
	return err == nil
}

// isCurrent reports whether the pins of one kind still answer the manifest.
func (j *job) isCurrent(kind content.Kind) bool {
	return !j.stale[string(kind)] && !j.stale[manifest.InputTarget]
}

// moved reports whether a runtime differs from the one that its libraries were resolved for.
func (j *job) moved(now *content.Release, kind content.Kind) bool {
	before, after := j.previous.Find(kind), now.Find(kind)
	if before == nil || after == nil {
		return before != after
	}
	return before.Version != after.Version || before.Scala != after.Scala
}
