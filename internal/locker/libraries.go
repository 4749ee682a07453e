package locker

import (
	"context"
	"slices"

	"ferry/internal/content"
	"ferry/internal/hostlibs"
)

// withLibraries runs a step, and records what the binaries of its new components need from a host.
func (j *job) withLibraries(ctx context.Context, run step) ([]content.Component, error) {
	components, err := run()
	if err != nil {
		return nil, err
	}
	scan := func(ctx context.Context, a content.Artifact) ([]hostlibs.Binary, error) {
		found, err := j.client.Census(ctx, a)
		return found.Binaries, err
	}
	components = slices.Clone(components) // other steps read a runtime's result
	for i := range components {
		component := &components[i]
		if before := j.find(component.Kind, component.Name); before != nil && j.isCurrent(component.Kind) &&
			slices.EqualFunc(before.Artifacts, component.Artifacts, func(a, b content.Artifact) bool { return a.SHA256 == b.SHA256 }) {
			component.Libraries = before.Libraries
		} else if component.Libraries, err = hostlibs.Needs(ctx, component, j.m.Target.Arch, scan); err != nil {
			return nil, err
		}
	}
	return components, nil
}
