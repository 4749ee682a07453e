package manifest

import (
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"

	"ferry/internal/content"
	"ferry/internal/tomlfile"
)

// File is a [[file]] section. After Load it has a Name and its Roles.
type File struct {
	Path       string        `toml:"path" doc:"A regular file, relative to this one."`
	URL        string        `toml:"url" doc:"In place of path. It needs sha256."`
	SHA256     string        `toml:"sha256" doc:"The file's digest."`
	Name       string        `toml:"name" doc:"Its name on the hosts. Default: the last part of the path."`
	Roles      tomlfile.List `toml:"roles" doc:"The hosts that get it: any of master, worker and edge. Default: all."`
	Executable bool          `toml:"executable" doc:"Whether it may be run. Default: false."`
}

// FileName returns the last element of a local path, or else of an address.
func FileName(localPath, address string) string {
	if parsed, err := url.Parse(address); err == nil && localPath == "" {
		return path.Base(parsed.Path)
	}
	return filepath.Base(localPath)
}

func (m *Manifest) validateFiles() []error {
	var problems []error
	seen := map[string]bool{}
	for i := range m.Files {
		file, key := &m.Files[i], fmt.Sprintf("file.%d.", i)
		own := file.validate(m, key)
		if len(own) == 0 && seen[file.Name] {
			own = append(own, m.TOML.Errorf(key+"name", "two files are called %s", file.Name).Fix(`give one of them another name = "..."`))
		}
		seen[file.Name] = true
		problems = append(problems, own...)
	}
	return problems
}

func (f *File) validate(m *Manifest, key string) []error {
	if (f.Path == "") == (f.URL == "") {
		return []error{m.TOML.Errorf(key+"path", "a [[file]] needs either a path or a url").Fix(`write path = "...", or url = "https://..." with its sha256`)}
	}
	if len(f.Roles) == 0 {
		f.Roles = slices.Clone(content.Roles)
	}
	problems := slices.Concat(m.checkWords(key+"roles", "role", f.Roles, content.Roles), m.checkURL(key+"url", f.URL))
	f.Roles = inOrderOf(content.Roles, f.Roles)
	if f.Path != "" {
		problems = append(problems, m.checkFile(key+"path", f.Path)...)
	}
	if f.URL != "" || f.SHA256 != "" {
		problems = append(problems, m.checkSHA256(key+"sha256", &f.SHA256)...)
	}
	if f.Name == "" {
		f.Name = FileName(f.Path, f.URL)
	}
	if len(problems) == 0 {
		problems = m.checkName(key+"name", f.Name)
	}
	return problems
}
