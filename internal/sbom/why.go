package sbom

import (
	"maps"
	"path"
	"slices"
	"strings"

	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/tomlfile"
)

// Reason explains one package's presence.
type Reason struct {
	Name     string   `json:"name"`
	Versions []string `json:"versions"`
	// Kind is that of the component that holds it. An embedded library has none.
	Kind content.Kind `json:"kind,omitempty"`
	// Chains has a shortest way to the package through each one that requires it, from what the
	// manifest asked for. A chain of one name means that the manifest asked for the package itself.
	Chains [][]string `json:"chains,omitempty"`
	// Embedded is set for a library inside an artifact.
	Embedded *Library `json:"embedded,omitempty"`
}

// Answer is what a release holds under a name.
type Answer struct {
	Named []Reason `json:"why"`
	// Others have the query within their names. They have no chains, since they may be thousands.
	Others []Reason `json:"others"`
}

// Why says what pulled a package into a release. The query is a name, a Maven artifact without its
// group, or a file name, in any letter case.
func Why(release *content.Release, embedded []Library, query string) (Answer, error) {
	known, folded := map[string]bool{}, content.FoldName(query)
	match := func(name, file string) (named, within bool) {
		known[name], known[withoutGroup(name)] = true, true
		name = content.FoldName(name)
		return name == folded || withoutGroup(name) == folded || strings.EqualFold(path.Base(file), query), strings.Contains(name, folded)
	}
	answer := Answer{Named: []Reason{}, Others: []Reason{}}
	for i := range release.Components {
		component := &release.Components[i]
		versions, isNamed := map[string][]string{}, map[string]bool{}
		for _, a := range component.Artifacts {
			if !IsSoftware(a) {
				continue
			}
			if named, within := match(a.Name, a.File); named || within {
				versions[a.Name], isNamed[a.Name] = append(versions[a.Name], a.Version), isNamed[a.Name] || named
			}
		}
		for _, name := range slices.Sorted(maps.Keys(versions)) {
			reason := Reason{Name: name, Versions: distinct(versions[name]), Kind: component.Kind}
			if isNamed[name] {
				reason.Chains = newGraph(component).chainsTo(name)
			}
			answer.add(reason, isNamed[name])
		}
	}
	for _, library := range embedded {
		if named, within := match(library.Name, library.Path); named || within {
			answer.add(Reason{Name: library.Name, Versions: distinct([]string{library.Version}), Embedded: &library}, named)
		}
	}
	if len(answer.Named)+len(answer.Others) > 0 {
		return answer, nil
	}
	unknown := fault.Input("the bundle holds no package named %q, and none with that in its name", query)
	if closest := tomlfile.Suggest(query, slices.Sorted(maps.Keys(known))); closest != "" {
		return answer, unknown.Fix("did you mean %q?", closest)
	}
	return answer, unknown.Fix("'inspect --all' lists the names")
}

func (a *Answer) add(reason Reason, named bool) {
	if named {
		a.Named = append(a.Named, reason)
	} else {
		a.Others = append(a.Others, reason)
	}
}

func withoutGroup(name string) string { return name[strings.LastIndex(name, ":")+1:] }

func distinct(versions []string) []string {
	slices.Sort(versions)
	return slices.DeleteFunc(slices.Compact(versions), func(version string) bool { return version == "" })
}

// chainsTo searches breadth first, and never onward from the target, so no chain has a cycle.
func (g graph) chainsTo(target string) [][]string {
	var chains [][]string
	reached := map[string]bool{target: true}
	type step struct {
		name     string
		previous *step
	}
	var queue []*step
	follow := func(from *step, names []string) {
		if slices.Contains(names, target) {
			chain := []string{target}
			for s := from; s != nil; s = s.previous {
				chain = append(chain, s.name)
			}
			slices.Reverse(chain)
			chains = append(chains, chain)
		}
		for _, name := range names {
			if !reached[name] {
				reached[name], queue = true, append(queue, &step{name, from})
			}
		}
	}
	follow(nil, g.roots)
	for next := 0; next < len(queue); next++ {
		var requires []string
		for _, a := range g.byName[queue[next].name] {
			requires = append(requires, a.Requires...)
		}
		follow(queue[next], requires)
	}
	return chains
}
