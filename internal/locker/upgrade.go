package locker

import (
	"errors"
	"slices"
	"strings"

	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/tomlfile"
)

// pins returns a component of the previous lock without what --upgrade names, and whether that is all of it.
// It returns nil if nothing is left to keep.
func (j *job) pins(previous *content.Component) (kept *content.Component, whole bool) {
	if previous == nil || j.Upgrade && len(j.Names) == 0 || j.isNamed(componentNames(previous)) {
		return nil, false
	}
	rest := *previous
	rest.Artifacts = slices.DeleteFunc(slices.Clone(rest.Artifacts), func(a content.Artifact) bool { return j.isNamed(artifactNames(a)) })
	return &rest, len(rest.Artifacts) == len(previous.Artifacts)
}

func (j *job) isNamed(names []string) bool {
	return slices.ContainsFunc(j.Names, func(name string) bool { return containsName(names, name) })
}

// checkNames refuses a name that nothing answers to, which would otherwise look like "already the newest".
func (j *job) checkNames() error {
	var known []string
	for i, component := range j.previous.Components {
		known = append(known, componentNames(&j.previous.Components[i])...)
		for _, a := range component.Artifacts {
			known = append(known, artifactNames(a)...)
		}
	}
	var problems []error
	for _, name := range j.Names {
		if containsName(known, name) {
			continue
		}
		problem := fault.Input("%s pins nothing called %q", j.m.LockPath(), name).Fix("name a package, an image, jdk or python; with no name, all are upgraded")
		if likely := tomlfile.Suggest(name, known); likely != "" {
			problem = problem.Fix("did you mean %q?", likely)
		}
		problems = append(problems, problem)
	}
	return errors.Join(problems...)
}

func componentNames(component *content.Component) []string {
	if component.Kind == content.KindWheel {
		return []string{component.Name} // "wheel" is a package
	}
	return []string{string(component.Kind), component.Name}
}

// artifactNames lets a Maven artifact be named without its group.
func artifactNames(a content.Artifact) []string {
	if _, short, found := strings.Cut(a.Name, ":"); found && a.Kind == content.KindMaven {
		return []string{a.Name, short}
	}
	return []string{a.Name}
}

func containsName(names []string, name string) bool {
	wanted := content.FoldName(name)
	return slices.ContainsFunc(names, func(other string) bool { return content.FoldName(other) == wanted })
}
