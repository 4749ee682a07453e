package hostlibs

import (
	"context"
	"maps"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"ferry/internal/content"
	"ferry/internal/unpack"
)

// used matches the files of a component that a cluster without screens or sound loads. What these
// need is followed; a runtime's other files, such as AWT and Tk, are passed over.
var used = map[content.Kind]*regexp.Regexp{
	content.KindWheel:  regexp.MustCompile(``),
	content.KindJDK:    regexp.MustCompile(`(^|/)(bin/java|lib(jvm|java|net|nio|zip|management|instrument)\.so)$`),
	content.KindPython: regexp.MustCompile(`(^|/)(bin/python3[\d.]*|lib-dynload/(zlib|_ssl|_hashlib|_ctypes|_bz2|_lzma|_sqlite3|_uuid|pyexpat|readline)\..*)$`),
}

// maxScans bounds memory: a scan of a conda package holds zstd's window.
const maxScans = 4

// Scan returns all the binaries in an artifact.
type Scan func(context.Context, content.Artifact) ([]Binary, error)

// Needs returns the libraries, other than glibc, that a component needs from hosts of the given architectures.
func Needs(ctx context.Context, component *content.Component, archs []string, scan Scan) ([]content.HostLibrary, error) {
	if used[component.Kind] == nil {
		return nil, nil
	}
	var libraries []content.HostLibrary
	for _, arch := range archs {
		artifacts := component.For(arch)
		scans := make([][]Binary, len(artifacts))
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(min(runtime.NumCPU(), maxScans))
		for i, artifact := range artifacts {
			group.Go(func() (err error) {
				scans[i], err = scan(ctx, artifact)
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
		folder := folder{kind: component.Kind, binaries: map[string][]Binary{}, requires: map[string][]string{}}
		for i, artifact := range artifacts {
			owner := component.Name // a runtime's packages share one lib folder
			if component.Kind == content.KindWheel {
				owner = artifact.Name
			}
			folder.requires[owner] = artifact.Requires
			folder.binaries[owner] = append(folder.binaries[owner], slices.DeleteFunc(scans[i], func(b Binary) bool {
				return b.Arch != arch || !unpack.Keeps(artifact.Place, b.Path)
			})...)
		}
		neededBy := folder.unmet()
		for _, soname := range slices.Sorted(maps.Keys(neededBy)) {
			libraries = append(libraries, content.HostLibrary{Soname: soname, Arch: arch, NeededBy: neededBy[soname], Optional: optional.MatchString(soname)})
		}
	}
	return libraries, nil
}

// folder is a component on one architecture, by the names of the packages in it.
type folder struct {
	kind     content.Kind
	binaries map[string][]Binary
	requires map[string][]string
}

// unmet maps each library that the folder lacks to the packages that need it.
func (f folder) unmet() map[string][]string {
	neededBy := map[string][]string{}
	for _, owner := range slices.Sorted(maps.Keys(f.binaries)) {
		reachable, seen := f.reachable(owner), map[string]bool{}
		var queue []string
		for _, binary := range f.binaries[owner] {
			if used[f.kind].MatchString(binary.Path) && !dispensable.MatchString(binary.Path) {
				queue = append(queue, binary.Needs...)
			}
		}
		for ; len(queue) > 0; queue = queue[1:] {
			soname := path.Base(queue[0])
			if seen[soname] || slices.Contains(glibc, soname) || strings.HasPrefix(soname, "libpython3") {
				continue
			}
			seen[soname] = true
			switch supplier, found := reachable[soname]; {
			case !found:
				neededBy[soname] = append(neededBy[soname], owner)
			case f.kind != content.KindWheel: // a wheel's library is followed under its own package
				queue = append(queue, supplier.Needs...)
			}
		}
	}
	return neededBy
}

// reachable returns the libraries of a package and of those that it depends on. A copy inside an
// unrelated wheel does not count, since nothing leads the loader to it.
func (f folder) reachable(owner string) map[string]Binary {
	libraries, seen := map[string]Binary{}, map[string]bool{}
	for queue := []string{owner}; len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !seen[name] {
			seen[name] = true
			for _, binary := range f.binaries[name] {
				libraries[binary.Soname], libraries[path.Base(binary.Path)] = binary, binary
				if stem, _, versioned := strings.Cut(binary.Soname, ".so."); versioned && f.kind != content.KindWheel {
					libraries[stem+".so"] = binary // a conda package has this name as a link
				}
			}
			queue = append(queue, f.requires[name]...)
		}
	}
	return libraries
}
