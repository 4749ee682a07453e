package maven

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// directoryMapping relates a directory to its copy, or a copy to its original.
type directoryMapping struct{ from, to string }

// mapPath returns a path outside of m.from unchanged.
func (m directoryMapping) mapPath(path string) string {
	if relative, err := filepath.Rel(m.from, path); err == nil && filepath.IsLocal(relative) {
		return filepath.Join(m.to, relative)
	}
	return path
}

// copySources copies the directory that contains the first of the absolute paths, and all others that exist.
// In place, a build would change the user's files, and skip the steps whose output is there already.
func copySources(paths []string, into string) (directoryMapping, error) {
	top := filepath.Dir(paths[0])
	for _, path := range paths {
		_, err := os.Stat(path)
		for err == nil && !holds(top, path) && top != filepath.Dir(top) {
			top = filepath.Dir(top)
		}
	}
	dir, err := os.MkdirTemp(into, "project-")
	if err != nil {
		return directoryMapping{}, err
	}
	return directoryMapping{top, dir}, os.CopyFS(dir, sourceTree{os.DirFS(top).(fs.ReadLinkFS), top, into})
}

func holds(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// sourceTree hides build output, sockets and the like, and the download cache that the copy is made in.
type sourceTree struct {
	fs.ReadLinkFS
	top, scratch string
}

func (t sourceTree) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(t.ReadLinkFS, dir)
	isModule := slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == "pom.xml" })
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return isModule && entry.Name() == "target" || entry.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 ||
			entry.IsDir() && holds(filepath.Join(t.top, path.Join(dir, entry.Name())), t.scratch)
	}), err
}
