package manifest

import (
	"os"
	"path/filepath"
	"slices"

	"ferry/internal/pomfile"
	"ferry/internal/tomlfile"
)

// MavenCentral stands for Maven's default repository in Maven.Repositories.
const MavenCentral = "central"

// Maven is the [maven] section.
// The lock goes stale when the section's JSON form changes, or a file that inputs names.
type Maven struct {
	Packages     tomlfile.List `toml:"packages" doc:"Coordinates, as GROUP:ARTIFACT:VERSION."`
	Exclude      tomlfile.List `toml:"exclude" doc:"GROUP:ARTIFACT pairs that packages must not bring in. Either half may be *."`
	Projects     tomlfile.List `toml:"projects" doc:"POMs, or their folders, to be built inside."`
	Local        string        `toml:"local" doc:"A folder in Maven's layout to carry whole. It is searched first."`
	Repositories tomlfile.List `toml:"repositories" doc:"Addresses to search, in order, in place of Maven's settings. central is Maven's default."`

	// Coordinates holds Packages after Load.
	Coordinates []Coordinate `toml:"-" json:"-"`
	// Reactors holds the POMs of each of Projects after Load, as written. Only Maven knows the effective modules: see MavenModel.
	Reactors [][]*pomfile.Module `toml:"-" json:"-"`
	// LocalFiles holds the size of each file below Local after Load, by its path there. Maven's own notes are left out.
	LocalFiles map[string]int64 `toml:"-"`
}

// WantsRepository reports whether the section asks for any artifact, rather than only naming repositories.
func (v *Maven) WantsRepository() bool { return len(v.Packages)+len(v.Projects)+len(v.Local) > 0 }

func (v *Maven) validate(m *Manifest) []error {
	var problems []error
	for _, text := range v.Packages {
		coordinate, ok := parseCoordinate(text)
		if !ok {
			problems = append(problems, m.TOML.Errorf("maven.packages", "%.200q is not a Maven coordinate", text).
				Fix(`write GROUP:ARTIFACT:VERSION or GROUP:ARTIFACT:VERSION:CLASSIFIER, one to a string, such as "org.postgresql:postgresql:42.7.4"`))
		}
		v.Coordinates = append(v.Coordinates, coordinate)
	}
	for _, text := range v.Exclude {
		if !mavenExclusion.MatchString(text) {
			problems = append(problems, m.TOML.Errorf("maven.exclude", "%.200q is not GROUP:ARTIFACT", text).Fix("leave out the version; either half may be *"))
		}
	}
	for _, path := range v.Projects {
		problems = append(problems, v.loadProject(m, path)...)
	}
	if v.Local != "" {
		problems = append(problems, v.listLocal(m)...)
	}
	for i, address := range v.Repositories {
		if tomlfile.Word(address) == MavenCentral {
			v.Repositories[i] = MavenCentral
		} else {
			problems = append(problems, m.checkBaseURL("maven.repositories", address)...)
		}
	}
	return problems
}

// inputs returns the local files that decide which artifacts are locked, as m.TOML.Path gives them.
func (v *Maven) inputs() []string {
	var paths []string
	for _, module := range slices.Concat(v.Reactors...) {
		paths = append(paths, module.Path)
		for _, name := range []string{"maven.config", "extensions.xml"} {
			path := filepath.Join(filepath.Dir(module.Path), ".mvn", name)
			if _, err := os.Stat(path); err == nil {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func (v *Maven) loadProject(m *Manifest, path string) []error {
	pom := m.TOML.Path(path)
	if info, err := os.Stat(pom); err != nil {
		return m.checkFile("maven.projects", path)
	} else if info.IsDir() {
		pom = filepath.Join(pom, "pom.xml")
	}
	reactor, err := pomfile.Reactor(pom)
	if err != nil {
		return []error{m.TOML.Errorf("maven.projects", "%w", err)}
	}
	v.Reactors = append(v.Reactors, reactor)
	return nil
}
