package maven

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"deps.dev/util/maven"

	"ferry/internal/pomfile"
)

// maxLineage bounds a line of parents or of imports.
const maxLineage = 64

// reader turns POMs into models as one tool does on one platform. It is safe for concurrent use.
type reader struct {
	store    *store
	platform platform
	// ivy selects Ivy's reading instead of Maven's.
	ivy      bool
	projects memo[coordinate, maven.Project]
	managed  memo[[sha256.Size]byte, map[string]string]
	// models is no memo, because two POMs that import each other would wait for each other.
	models sync.Map
}

// model reads the POM of c. The POMs that import it, if any, are given in via.
func (r *reader) model(ctx context.Context, c coordinate, via ...coordinate) (*model, error) {
	c = c.pom()
	if known, found := r.models.Load(c); found {
		return known.(*model), nil
	}
	if slices.Contains(via, c) || len(via) > maxLineage {
		return nil, fmt.Errorf("%s imports itself, or BOMs nest more than %d deep", c, maxLineage)
	}
	own, err := r.project(ctx, c)
	if err != nil {
		return nil, err
	}
	project := own
	parents, err := r.inherit(ctx, &project)
	if err != nil {
		return nil, err
	}
	values := propertiesOf(&project, r.platform)
	project.Dependencies = values.filled(project.Dependencies)
	var imports []coordinate
	if r.ivy {
		imports, err = r.manageAsIvy(ctx, &project, values.filled(own.DependencyManagement.Dependencies), chain(via).then(c))
	} else {
		imports, err = r.manage(ctx, &project, values, chain(via).then(c))
	}
	if err != nil {
		return nil, err
	}
	m := modelOf(&project, values, distinct(slices.Concat([]coordinate{c}, parents, imports)))
	m.managed = r.versionsOf(project.DependencyManagement.Dependencies)
	m.relocate(c, project.DistributionManagement.Relocation, values)
	r.models.Store(c, m)
	return m, nil
}

// project returns one POM with its active profiles merged in.
func (r *reader) project(ctx context.Context, c coordinate) (maven.Project, error) {
	return r.projects.get(c, func() (project maven.Project, err error) {
		f, err := r.store.get(ctx, c)
		if err != nil {
			return project, err
		}
		if err := pomfile.Read(f.local, &project); err != nil {
			return project, fmt.Errorf("%s is not a valid POM: %w", f.File, err)
		}
		return r.activate(project), nil
	})
}

// activate returns only what resolution needs, in slices that can be appended to without being shared.
func (r *reader) activate(p maven.Project) maven.Project {
	if r.ivy {
		activateAsIvy(&p)
	}
	_ = p.MergeProfiles(r.platform.java, r.platform.os()) // a condition that cannot be parsed is not met
	return maven.Project{
		ProjectKey: p.ProjectKey, Parent: p.Parent, Packaging: p.Packaging, Licenses: p.Licenses, DistributionManagement: p.DistributionManagement,
		Properties:           maven.Properties{Properties: slices.Clip(p.Properties.Properties)},
		Dependencies:         lastOfEach(p.Dependencies, (*maven.Dependency).Key),
		DependencyManagement: maven.DependencyManagement{Dependencies: lastOfEach(p.DependencyManagement.Dependencies, (*maven.Dependency).Key)},
	}
}

// inherit merges the project's ancestors into it and returns them.
func (r *reader) inherit(ctx context.Context, project *maven.Project) (parents chain, err error) {
	for key := project.Parent.ProjectKey; key.ArtifactID != ""; {
		c, err := r.store.choose(ctx, pomOf(key))
		if slices.Contains(parents, c) || len(parents) > maxLineage {
			return nil, fmt.Errorf("%s is its own ancestor, or has more than %d", c, maxLineage)
		}
		parents = append(parents, c)
		var parent maven.Project
		if err == nil {
			parent, err = r.project(ctx, c)
		}
		if err != nil {
			return nil, fmt.Errorf("its parent %s: %w", parents, err)
		}
		project.MergeParent(parent)
		key = parent.Parent.ProjectKey
	}
	return parents, nil
}

// manage applies dependencyManagement as Maven does, and returns the POMs that imports needed.
func (r *reader) manage(ctx context.Context, project *maven.Project, values properties, via chain) (poms []coordinate, err error) {
	project.DependencyManagement.Dependencies = values.filled(project.DependencyManagement.Dependencies)
	project.ProcessDependencies(func(group, artifact, version maven.String) (maven.DependencyManagement, error) {
		bom, failure := r.imported(ctx, pomOf(maven.ProjectKey{GroupID: group, ArtifactID: artifact, Version: version}), via)
		if failure != nil {
			err = failure // the library would pass over it
			return maven.DependencyManagement{}, failure
		}
		poms = append(poms, bom.poms...)
		return maven.DependencyManagement{Dependencies: bom.management}, nil
	})
	return poms, err
}

func (r *reader) imported(ctx context.Context, c coordinate, via chain) (bom *model, err error) {
	if c, err = r.store.choose(ctx, c); err == nil {
		bom, err = r.model(ctx, c, via...)
	}
	if err != nil {
		return nil, fmt.Errorf("it imports %s: %w", c, err)
	}
	return bom, nil
}

// versionsOf gives equal lists the same map. Hundreds of modules can inherit one list of thousands of entries.
func (r *reader) versionsOf(management []maven.Dependency) map[string]string {
	var text []byte
	for _, d := range management {
		text = append(text, d.GroupID+":"+d.ArtifactID+":"+d.Version+"\n"...)
	}
	versions, _ := r.managed.get(sha256.Sum256(text), func() (map[string]string, error) {
		versions := make(map[string]string, len(management))
		for _, d := range slices.Backward(management) { // the first entry wins
			versions[d.Name()] = string(d.Version)
		}
		return versions, nil
	})
	return versions
}
