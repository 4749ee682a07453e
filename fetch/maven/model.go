package maven

import (
	"cmp"
	"strings"

	"deps.dev/util/maven"
)

// model is what a POM means once its parents, profiles, properties and imports are applied.
type model struct {
	// dependencies are those that a user of the artifact inherits.
	dependencies []dependency
	// managed gives the version that dependencyManagement sets for each group:artifact.
	managed map[string]string
	// management is kept only for a POM that others can import or inherit from.
	management []maven.Dependency
	// poms lists this POM and every other that is needed to read it.
	poms      []coordinate
	packaging string
	license   string
	// movedTo is set if the artifact is published under another name. It then has no files of its own.
	movedTo *coordinate
}

// modelOf takes a project whose dependencies are complete.
func modelOf(project *maven.Project, values properties, poms []coordinate) *model {
	values.fill(&project.Packaging)
	m := &model{poms: poms, packaging: string(project.Packaging)}
	for _, d := range project.Dependencies {
		if !d.Optional.Boolean() && d.Scope != "test" && d.Scope != "provided" && d.Scope != "system" {
			m.dependencies = append(m.dependencies, dependency{coordinateOf(d), d.Exclusions})
		}
	}
	if m.packaging == extPOM {
		m.management = project.DependencyManagement.Dependencies
	}
	var licenses []string
	for _, license := range project.Licenses {
		values.fill(&license.Name)
		if words := strings.Fields(string(license.Name)); len(words) > 0 {
			licenses = append(licenses, strings.Join(words, " "))
		}
	}
	m.license = strings.Join(licenses, " OR ") // the POM reference lets the user choose among several
	return m
}

func (m *model) relocate(from coordinate, to maven.Relocation, values properties) {
	values.fill(&to.GroupID, &to.ArtifactID, &to.Version)
	target := coordinate{cmp.Or(string(to.GroupID), from.group), cmp.Or(string(to.ArtifactID), from.artifact), cmp.Or(string(to.Version), from.version), "", extPOM}
	if target != from {
		m.movedTo = &target
	}
}

// dependenciesOf returns what one of the POM's files needs. A relocated file needs its namesake at the new place.
func (m *model) dependenciesOf(c coordinate) []dependency {
	if m.movedTo == nil {
		return m.dependencies
	}
	c.group, c.artifact, c.version = m.movedTo.group, m.movedTo.artifact, m.movedTo.version
	return []dependency{{coordinate: c}}
}
