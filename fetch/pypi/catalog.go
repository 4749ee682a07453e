package pypi

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"ferry/fetch"
	"ferry/fetch/pypi/index"
	"ferry/fetch/pypi/uv"
	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/manifest/requirement"
)

// catalog knows which files could serve each project. It asks for each project once, whatever the
// number of architectures and attempts, and is safe for concurrent use.
type catalog struct {
	Request
	client   *fetch.Client
	tool     *uv.Tool
	indexes  []index.Index
	targets  []*target
	provided map[string]*candidate
	// wanted and limits are the manifest's requirements and constraints, with Spark's.
	wanted, limits []requirement.Requirement
	sparkLimits    []requirement.Requirement
	// links are the files that --find-links offers, and previous those of the last lock, by project.
	links    map[string][]*candidate
	previous map[string][]content.Artifact

	mu       sync.Mutex
	projects map[string]func() (*project, error)
}

func (c *catalog) project(ctx context.Context, name string) (*project, error) {
	c.mu.Lock()
	if c.projects[name] == nil {
		c.projects[name] = sync.OnceValues(func() (*project, error) { return c.lookUp(ctx, name) })
	}
	lookUp := c.projects[name]
	c.mu.Unlock()
	return lookUp()
}

// lookUp lets Spark's own packages and the user's own files hide an index's of the same name.
func (c *catalog) lookUp(ctx context.Context, name string) (*project, error) {
	p := &project{name: name, mayBuild: slices.Contains(c.Manifest.Python.Build, name), previous: c.previous[name], releases: map[string]*release{}}
	if provided := c.provided[name]; provided != nil {
		p.add(provided)
		return p, nil
	}
	for _, wanted := range slices.Concat(c.wanted, c.limits) {
		if wanted.Name == name {
			p.wanted = append(p.wanted, wanted)
		}
	}
	if err := c.addOwnFiles(ctx, p); err != nil || len(p.releases) > 0 {
		return p, err
	}
	if err := c.Manifest.Python.Wanted.Blocked[name]; err != nil {
		return nil, err
	}
	// Without a hash, only its address identifies a file of a lock.
	if !slices.ContainsFunc(p.wanted, func(r requirement.Requirement) bool { return len(r.Recorded) > 0 && len(r.Hashes) == 0 }) {
		if err := c.addFromIndex(ctx, p); err != nil {
			return nil, err
		}
		p.add(c.links[name]...)
	}
	for _, wanted := range p.wanted {
		for _, place := range wanted.Recorded {
			if recorded := candidateAt(c.client, place); !p.mayHold(recorded) {
				p.add(recorded)
			}
		}
	}
	if origin := c.Manifest.Python.Wanted.FindNoBinaryOrigin(name); origin != "" {
		if !p.mayBuild {
			return nil, fault.Input("%s requires that %s is built from source", origin, name).Fix("add %q to python.build, or remove the setting", name)
		}
		p.removeWheels()
	}
	c.addBuiltEarlier(ctx, p)
	return p, nil
}

func (c *catalog) addOwnFiles(ctx context.Context, p *project) error {
	for _, wanted := range p.wanted {
		if wanted.Source == (requirement.Location{}) {
			continue
		}
		adoptFolder(c.client, wanted.Source)
		file := candidateAt(c.client, wanted.Source)
		if scheme, _, _ := strings.Cut(wanted.Source.URL, ":"); !slices.Contains([]string{"", "http", "https"}, scheme) {
			return fault.Input("%s: %s comes from version control (%s), which Ferry does not run", wanted.Origin, p.name, scheme).
				Fix("name the address of its archive and add %q to python.build, or run 'pip wheel --no-deps' on it and name the folder in python.wheels", p.name)
		}
		if file.version == "" { // a folder, or an archive such as main.zip: only building tells the version
			if !p.mayBuild {
				return fault.Input("%s: %s is not a wheel", wanted.Origin, file.Name).Fix("add %q to python.build", p.name)
			}
			file.project = p.name
			wheel, err := c.build(ctx, p, file)
			if err != nil {
				return err
			}
			file.version = wheel.version
		}
		if file.project != p.name {
			return fault.Input("%s: %s does not hold %s", wanted.Origin, file.Name, p.name).Fix("correct the name")
		}
		p.add(file)
	}
	return nil
}

// addFromIndex stops at the first index that has the project, so that a public package cannot pass for a private one.
func (c *catalog) addFromIndex(ctx context.Context, p *project) error {
	indexes, err := c.selectIndexes(p.name)
	if err != nil {
		return err
	}
	for _, source := range indexes {
		seen := map[string]bool{}
		files, found, err := source.Files(ctx, c.client, p.name, func(file string) bool {
			_, version, _ := requirement.Distribution(file)
			first := !seen[version] // kept whatever it is, so that the release is known to exist
			seen[version] = true
			return first || !strings.HasSuffix(file, ".whl") || slices.ContainsFunc(c.targets, func(t *target) bool { return t.fit(file).runsOnArch })
		})
		if err != nil || found {
			p.index = source
			p.add(candidatesOf(files)...)
			return err
		}
	}
	return nil
}

// addBuiltEarlier offers what the last lock built, so that a pinned wheel keeps its bytes.
func (c *catalog) addBuiltEarlier(ctx context.Context, p *project) {
	for _, earlier := range p.previous {
		if !p.mayBuild || path.Dir(earlier.Path) != builtFolder {
			continue
		}
		if intact, err := c.client.Artifact(ctx, earlier); err == nil {
			wheel := candidateAt(c.client, requirement.Location{Path: intact.Path})
			wheel.built, wheel.fetched = true, intact
			p.add(wheel)
		}
	}
}

func (c *catalog) readLinks(ctx context.Context) error {
	for _, place := range c.Manifest.Python.Wanted.Links {
		page := c.client.AdoptRegistry(fetch.PythonIndex, place.URL)
		found := []*candidate{candidateAt(c.client, place)}
		if place.Path == "" {
			files, exists, err := index.Page(ctx, c.client, page, func(string) bool { return true })
			if err != nil {
				return err
			}
			if !exists {
				return fault.Failed("find-links page %s is missing or lists no files", page).Fix("correct the address, or remove it")
			}
			found = candidatesOf(files)
		}
		for _, file := range found {
			c.links[file.project] = append(c.links[file.project], file)
		}
	}
	return nil
}

func candidatesOf(files []index.File) []*candidate {
	candidates := make([]*candidate, len(files))
	for i, file := range files {
		candidates[i] = &candidate{File: file}
		candidates[i].project, candidates[i].version, _ = requirement.Distribution(file.Name)
	}
	return candidates
}
