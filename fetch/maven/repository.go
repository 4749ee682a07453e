// Package maven pins files from Maven repositories: Hadoop's jars, and a repository that Maven and
// Spark's Ivy can use with no network. Only building a project needs a JVM.
package maven

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"ferry/fetch"
	"ferry/internal/content"
	"ferry/internal/term"
	"ferry/manifest"
)

// Request is what Repository needs. Each component may be nil.
type Request struct {
	Manifest   *manifest.Manifest
	Spark, JDK *content.Component
	// Previous is the repository in the last lock. Its ranges and snapshots stay where they are.
	Previous *content.Component
	// MayBuild lets the projects and their plugins run. It must be false where a signing key is at hand.
	MayBuild bool
	UI       *term.UI
}

// Repository returns the repository that the [maven] section asks for, then Maven itself if it names projects.
// The model is nil if it names none.
func Repository(ctx context.Context, client *fetch.Client, request Request) ([]content.Component, *manifest.MavenModel, error) {
	m := request.Manifest
	if len(m.Maven.Reactors) > 0 && !request.MayBuild {
		return nil, nil, m.TOML.Errorf("maven.projects", "a project must be built to lock it, and no plugin's code runs while a signing key is at hand").
			Fix("run 'ferry-bundle lock' first")
	}
	roots := requested(m.Maven)
	var names []string
	var asked []order
	for _, root := range roots {
		names, asked = append(names, root.name()), append(asked, order{path: chain{root.coordinate}})
	}
	if err := checkScala(asked, request.Spark); err != nil {
		return nil, nil, m.TOML.Errorf("maven.packages", "%w", err)
	}
	sources, err := sourcesFor(ctx, client, m)
	if err != nil {
		return nil, nil, err
	}
	var local []source
	if m.Maven.Local != "" {
		local = []source{{dir: m.TOML.Path(m.Maven.Local)}}
	}
	hold := newCargo(newStore(client, m, local, request.Previous), request.UI)
	var tools []content.Component
	var model *manifest.MavenModel
	if len(m.Maven.Reactors) > 0 {
		projects := &projectLocker{Request: request, cargo: hold, moduleNames: map[string]bool{}}
		if err := projects.lockProjects(ctx); err != nil {
			return nil, nil, err
		}
		tools, model = []content.Component{projects.tool}, &projects.record
		names, sources = append(names, projects.directNames...), mergeInOrder(projects.sources, sources)
	}
	hold.store = hold.store.withSources(sources)
	hold.store.resolved = maps.Clone(hold.files)
	var first *reader
	for _, arch := range slices.Backward(m.Target.Arch) {
		first = &reader{store: hold.store, platform: platformOf(arch, request.JDK)}
		if err := hold.resolve(ctx, first, roots, request.Spark); err != nil {
			return nil, nil, err
		}
	}
	if m.Maven.Local != "" {
		imported, err := hold.importLocal(ctx, first, m)
		if err != nil {
			return nil, nil, err
		}
		names = append(names, imported...)
	}
	artifacts := append(hold.layout(ctx, first), hold.jarFolders(ctx, first, roots)...)
	slices.SortFunc(artifacts, func(a, b content.Artifact) int { return strings.Compare(a.File, b.File) })
	if len(tools) > 0 {
		names = append(names, unrequired(artifacts)...)
	}
	slices.Sort(names)
	repository := content.Component{Kind: content.KindMaven, Name: "repository", Requested: slices.Compact(names), Artifacts: artifacts}
	repository.Packages, repository.Excluded = hold.picked(ctx, roots), m.Maven.Exclude
	return append([]content.Component{repository}, tools...), model, ctx.Err()
}

// resolve loads the packages for one platform.
func (c *cargo) resolve(ctx context.Context, r *reader, roots []dependency, spark *content.Component) error {
	orders, packagesErr := resolvePackages(ctx, r, roots)
	winners := slices.DeleteFunc(slices.Clone(orders), func(o order) bool { return o.need != needWinner })
	if err := checkScala(winners, spark); err != nil {
		return err
	}
	return errors.Join(packagesErr, c.load(ctx, orders))
}

// picked writes the roots as content.Component.Packages has them.
func (c *cargo) picked(ctx context.Context, roots []dependency) (packages []string) {
	for _, root := range roots {
		chosen, _ := c.store.choose(ctx, root.coordinate) // it succeeded when the cargo was ordered
		text := chosen.name() + ":" + chosen.version
		if chosen.extension != extJar || chosen.classifier != "" {
			text += ":" + chosen.extension + ":" + chosen.classifier
		}
		packages = append(packages, text)
	}
	return packages
}
