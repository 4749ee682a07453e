package locker

import (
	"context"
	"errors"
	"slices"
	"sync"

	"ferry/fetch/image"
	"ferry/fetch/maven"
	"ferry/fetch/own"
	"ferry/fetch/pypi"
	"ferry/internal/content"
	"ferry/manifest"
)

// step resolves one part of the manifest.
type step func() ([]content.Component, error)

// resolve runs all steps at once. A library's step waits only for the runtimes that it needs.
func (j *job) resolve(ctx context.Context) (content.Release, error) {
	var steps []step
	runtimes := map[content.Kind]step{}
	for _, section := range j.m.Runtimes() {
		runtimes[section.Kind] = sync.OnceValues(func() ([]content.Component, error) { return one(j.runtime(ctx, section)) })
		steps = append(steps, runtimes[section.Kind])
	}
	if j.m.Python != nil && j.m.Python.WantsWheels() {
		steps = append(steps, j.after(ctx, j.wheels, runtimes[content.KindPython], runtimes[content.KindSpark]))
	}
	if j.m.Maven != nil && j.m.Maven.WantsRepository() {
		steps = append(steps, j.after(ctx, j.repository, runtimes[content.KindJDK], runtimes[content.KindSpark]))
	}
	for _, entry := range j.m.Images {
		steps = append(steps, func() ([]content.Component, error) { return one(j.image(ctx, entry.Ref)) })
	}
	for _, file := range j.m.Files {
		steps = append(steps, func() ([]content.Component, error) { return one(j.file(ctx, file)) })
	}

	parts, err := j.runAll(ctx, steps)
	release := content.Release{
		Name: j.m.Name, Version: string(j.m.Version), Target: j.m.Target.Content(),
		Components: append([]content.Component{j.Installers}, slices.Concat(parts...)...),
	}
	return release, errors.Join(err, j.m.CheckStack(manifest.StackOf(&release)))
}

// after skips a step whose runtimes failed or do not go together; resolve reports that once.
func (j *job) after(ctx context.Context, run func(context.Context, *content.Release) ([]content.Component, error), needs ...step) step {
	return func() ([]content.Component, error) {
		var runtimes content.Release
		for _, need := range slices.DeleteFunc(needs, func(s step) bool { return s == nil }) {
			components, err := need()
			if err != nil {
				return nil, nil
			}
			runtimes.Components = append(runtimes.Components, components...)
		}
		if j.m.CheckStack(manifest.StackOf(&runtimes)) != nil {
			return nil, nil
		}
		return run(ctx, &runtimes)
	}
}

func (j *job) wheels(ctx context.Context, runtimes *content.Release) ([]content.Component, error) {
	pins, whole := j.pins(j.previous.Find(content.KindWheel))
	if whole && j.isCurrent(content.KindWheel) && !j.moved(runtimes, content.KindPython) && !j.moved(runtimes, content.KindSpark) {
		return one(*pins, nil)
	}
	j.ui.Stepf("Resolving Python packages")
	return one(pypi.Wheels(ctx, j.client, pypi.Request{
		Manifest: j.m, Python: runtimes.Find(content.KindPython), Spark: runtimes.Find(content.KindSpark),
		Previous: pins, Upgrading: j.Upgrade, MayBuild: j.MayBuild, UI: j.ui,
	}))
}

func (j *job) repository(ctx context.Context, runtimes *content.Release) ([]content.Component, error) {
	pins, whole := j.pins(j.previous.Find(content.KindMaven))
	if whole && j.isCurrent(content.KindMaven) && !j.moved(runtimes, content.KindJDK) && !j.moved(runtimes, content.KindSpark) {
		return slices.DeleteFunc(slices.Clone(j.previous.Components), func(c content.Component) bool {
			return c.Kind != content.KindMaven && c.Kind != content.KindMavenTool
		}), nil
	}
	j.ui.Stepf("Resolving Maven packages")
	components, model, err := maven.Repository(ctx, j.client, maven.Request{
		Manifest: j.m, Spark: runtimes.Find(content.KindSpark), JDK: runtimes.Find(content.KindJDK),
		Previous: pins, MayBuild: j.MayBuild, UI: j.ui,
	})
	j.mavenModel = model
	return components, err
}

func (j *job) image(ctx context.Context, ref string) (content.Component, error) {
	digest := ""
	if pins, _ := j.pins(j.find(content.KindImage, ref)); pins != nil && !j.stale[manifest.InputTarget] {
		return *pins, nil
	} else if pins != nil {
		digest = pins.Version
	}
	j.ui.Stepf("Resolving the image %s", ref)
	return image.Resolve(ctx, j.client, ref, j.m.Target.Content(), digest)
}

func (j *job) file(ctx context.Context, file manifest.File) (content.Component, error) {
	if previous, whole := j.pins(j.find(content.KindFile, file.Name)); whole && j.isCurrent(content.KindFile) {
		return *previous, nil
	}
	return own.File(ctx, j.client, j.m, file)
}

func (j *job) find(kind content.Kind, name string) *content.Component {
	for i, component := range j.previous.Components {
		if component.Kind == kind && component.Name == name {
			return &j.previous.Components[i]
		}
	}
	return nil
}

func one(component content.Component, err error) ([]content.Component, error) {
	if err != nil {
		return nil, err
	}
	return []content.Component{component}, nil
}
