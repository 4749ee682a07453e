package maven

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"deps.dev/util/maven"

	"ferry/manifest"
)

// manifestRepositoryID stands for maven.local and maven.repositories in Maven's requests. extension/RelaySettingsBuilder.java adds it.
const manifestRepositoryID = "ferry-manifest"

// getMirrorPattern returns which of Maven's repositories manifestRepositoryID replaces, or "" if it is not needed.
func (r *relay) getMirrorPattern() string {
	switch section := r.cargo.store.manifest.Maven; {
	case len(section.Repositories) > 0:
		return "*"
	case section.Local != "":
		return manifestRepositoryID
	}
	return ""
}

// openRepositories returns the sources for repositories that Maven selected, to which it has applied mirrors already.
func (r *relay) openRepositories(repositories []maven.Repository) (sources []source, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.settings == nil {
		return nil, errors.New("the effective settings are missing from Maven's report")
	}
	files := r.cargo.store
	for _, repository := range repositories {
		if repository.ID == manifestRepositoryID {
			if len(files.manifest.Maven.Repositories) == 0 {
				continue
			}
			listed, err := r.settings.listSources(r.ctx, files.client, files.manifest, nil)
			if err != nil {
				return nil, err
			}
			sources = append(sources, listed...)
			continue
		}
		opened, err := r.settings.open(files.client, repository)
		r.displayURLs[string(repository.URL)] = cmp.Or(opened.String(), "invalid URL")
		if err != nil {
			return nil, err
		}
		if opened.url != "" {
			r.repositories[manifest.MavenRepository{ID: string(repository.ID), URL: opened.url}] = true
		} else if !filepath.IsAbs(opened.dir) {
			opened.dir = filepath.Join(r.workingDirectory, opened.dir)
		}
		for _, mapping := range r.mappings {
			opened.dir = mapping.mapPath(opened.dir)
		}
		sources = append(sources, opened)
	}
	return sources, nil
}

// mapDirectories makes file repositories in temporary directories resolve to the originals, which the lock can name.
func (r *relay) mapDirectories(mappings ...directoryMapping) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.mappings = mappings
}

// listUsedRepositories returns the remote repositories that supplied a file.
func (r *relay) listUsedRepositories() []manifest.MavenRepository {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cargo.mu.Lock()
	defer r.cargo.mu.Unlock()
	files := slices.Collect(maps.Values(r.cargo.files))
	sorted := slices.SortedFunc(maps.Keys(r.repositories), func(a, b manifest.MavenRepository) int {
		return cmp.Or(strings.Compare(a.URL, b.URL), strings.Compare(a.ID, b.ID))
	})
	return slices.DeleteFunc(sorted, func(repository manifest.MavenRepository) bool {
		return !slices.ContainsFunc(files, func(f *file) bool { return strings.HasPrefix(f.URL, repository.URL+"/") })
	})
}

// redactURLs removes the credentials and tokens from the repository URLs in Maven's output.
func (r *relay) redactURLs(output string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	var replacements []string
	for _, address := range slices.Backward(slices.Sorted(maps.Keys(r.displayURLs))) { // a URL precedes its prefixes
		replacements = append(replacements, address, r.displayURLs[address])
	}
	return strings.NewReplacer(replacements...).Replace(output)
}
