package manifest

import (
	"io/fs"
	"os"
	"regexp"
)

// mavenNotes matches what Maven keeps beside the files of its cache. They tie a file to the repository that it came from.
var mavenNotes = regexp.MustCompile(`^(\..*|_.*\.repositories|maven-metadata.*|resolver-status\.properties|m2e-.*)$|\.(lastUpdated|part|lock|tmp|sha1|sha256|sha512|md5|asc)$`)

func (v *Maven) listLocal(m *Manifest) []error {
	v.LocalFiles = map[string]int64{}
	folder := os.DirFS(m.TOML.Path(v.Local))
	err := fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || mavenNotes.MatchString(entry.Name()) {
			return err
		}
		info, err := fs.Stat(folder, path)
		if err == nil {
			v.LocalFiles[path] = info.Size()
		}
		return err
	})
	if _, nested := fs.Stat(folder, "repository"); nested == nil {
		return []error{m.TOML.Errorf("maven.local", "%s is not the top of a repository", v.Local).Fix(`write "%s/repository"`, v.Local)}
	}
	if err != nil {
		return []error{m.TOML.Errorf("maven.local", "cannot read %s: %w", v.Local, err).Fix(`name a folder in Maven's layout, such as "~/.m2/repository"`)}
	}
	return nil
}
