package requirement

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"deps.dev/util/pypi"

	"ferry/internal/fault"
)

// keepsFolder reports whether a required folder is to be built. If not, its dependencies are required
// in its place: that is the "-e ." which uv export writes for the project itself.
func (r *Reader) keepsFolder(wanted *Requirement, asConstraint bool) bool {
	path := filepath.Join(wanted.Source.Path, "pyproject.toml")
	var file pyproject
	var text string
	if _, err := os.Stat(path); err == nil {
		text, _ = r.decodeTOML(path, &file)
	}
	if file.Project != nil {
		wanted.Name = cmp.Or(wanted.Name, pypi.CanonPackageName(file.Project.Name))
	}
	wanted.Name = cmp.Or(wanted.Name, pypi.CanonPackageName(file.Tool.Poetry.Name))
	r.requireToolIndexes(wanted.Source.Path)
	r.readLocalUVSettings(wanted.Source.Path)
	switch {
	case slices.Contains(r.Build, wanted.Name):
		r.set.Files = append(r.set.Files, modulesIn(wanted.Source.Path)...)
		return true
	case wanted.Name == "" || !file.hasStaticDependencies():
		r.fail(fault.Input("%s: %s must be built to learn what it needs", wanted.Origin, wanted.Source.Path).
			Fix("write it as NAME @ PATH and add NAME to python.build, or build its wheel and name the folder in python.wheels"))
	case r.firstTime(path + wanted.Extras):
		r.set.LeftOut = append(r.set.LeftOut, *wanted)
		r.firstTime(makeProjectKey(path))
		r.addDependencies(&file, path, text, strings.Split(wanted.Extras, ","), asConstraint)
	}
	return false
}

// modulesIn lists a project's Python files, so that editing one makes the lock stale.
// It passes over hidden folders, virtual environments and what a build leaves behind.
func modulesIn(project string) (paths []string) {
	_ = filepath.WalkDir(project, func(path string, entry fs.DirEntry, err error) error { // the build reports what cannot be read
		switch {
		case err != nil || path == project:
		case !entry.IsDir():
			if filepath.Ext(path) == ".py" {
				paths = append(paths, path)
			}
		default:
			if _, err := os.Stat(filepath.Join(path, "pyvenv.cfg")); err == nil || entry.Name()[0] == '.' || path == filepath.Join(project, "build") {
				return fs.SkipDir
			}
		}
		return nil
	})
	return paths
}
