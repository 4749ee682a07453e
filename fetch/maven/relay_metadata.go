package maven

import (
	"errors"
	"html"
	"path"
	"strings"

	"ferry/fetch"
)

// listing gives the versions of a module: those of the previous lock, unless it has none or a range has outgrown them.
func (r *relay) listing(files *store, dir string) (_ string, err error) {
	if strings.HasSuffix(dir, snapshotSuffix) {
		return r.describeSnapshot(files, dir)
	}
	module := coordinate{group: strings.ReplaceAll(path.Dir(dir), "/", "."), artifact: path.Base(dir), extension: extPOM}
	if module.at("0").check() != nil {
		return "", fetch.ErrNotFound
	}
	versions := files.pinnedVersions(module)
	if _, unpinned := files.unpinnedModules.Load(module.name()); unpinned || len(versions) == 0 {
		versions, err = files.publishedVersions(r.ctx, module)
	} else {
		versions, err = r.filterPinnedVersions(files, module, versions)
	}
	if err != nil {
		return "", err
	}
	if len(versions) == 0 {
		return "", fetch.ErrNotFound
	}
	return "<metadata>" + versioning(module, versions) + "</metadata>", nil
}

// describeSnapshot gives only the time of a snapshot's last build, by which Maven chooses among repositories. Maven then requests
// the plain file name, which the store maps to that build. A pinned snapshot is described only by the repository that supplied it.
func (r *relay) describeSnapshot(files *store, dir string) (string, error) {
	version := path.Base(dir)
	pom, valid := parsePath(dir + "/" + path.Base(path.Dir(dir)) + "-" + version + "." + extPOM)
	if !valid || len(files.sources) == 0 || len(files.manifest.Maven.Repositories) > 0 {
		return "", fetch.ErrNotFound
	}
	from := files.sources[len(files.sources)-1] // maven.local may precede it
	lastUpdated := "19700101000000"
	if pinnedURL := files.pinned[pom.path()].URL; pinnedURL == "" {
		listing, err := files.metadata(r.ctx, from, dir)
		if err != nil {
			return "", err
		}
		lastUpdated = string(listing.Versioning.LastUpdated)
	} else if !strings.HasPrefix(pinnedURL, from.url+"/") {
		return "", fetch.ErrNotFound
	}
	if lastUpdated == "" {
		return "", fetch.ErrNotFound
	}
	return "<metadata><versioning><snapshot/><lastUpdated>" + html.EscapeString(lastUpdated) + "</lastUpdated></versioning></metadata>", nil
}

// filterPinnedVersions keeps the versions that a repository has: Maven requests a version only from the repository that lists it.
func (r *relay) filterPinnedVersions(files *store, module coordinate, pinned []string) (versions []string, err error) {
	for _, version := range pinned {
		if _, err := files.get(r.ctx, module.at(version)); err == nil {
			versions = append(versions, version)
		} else if !errors.Is(err, fetch.ErrNotFound) {
			return nil, err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pinnedListings = append(r.pinnedListings, module.name())
	return versions, nil
}

// unpinListings makes the listings that were limited to pinned versions complete, and reports whether there were any.
func (r *relay) unpinListings() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range r.pinnedListings {
		r.cargo.store.unpinnedModules.Store(name, true)
	}
	return len(r.pinnedListings) > 0
}
