package main

import (
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// object is a part of nfpm's configuration, which is YAML and so may be JSON.
type object = map[string]any

// writePackage has nfpm write a "deb" or an "rpm". Neither has scripts or dependencies.
func (p packer) writePackage(b build, format, zshFolder string) error {
	config, err := json.Marshal(object{
		"name": b.name, "arch": b.goarch, "description": b.description,
		"version": packageVersion(p.version, p.date), "version_schema": "none",
		"license": "Apache-2.0", "maintainer": "The Ferry project", "section": "admin", "priority": "optional",
		"mtime": p.date, "rpm": object{"buildhost": "localhost"},
		"disable_globbing": true, "contents": p.contents(b.name, under("/usr", b.installed(zshFolder)...)),
	})
	if err != nil {
		return err
	}
	configPath := filepath.Join(b.dir, b.goarch+"-"+format+".json")
	if err := os.WriteFile(configPath, config, 0o644); err != nil {
		return err
	}
	_, err = output(p.nfpm, "package", "--config", configPath, "--packager", format, "--target", p.out)
	return err
}

// contents also lists the folders that bear the package's name and those below them, since rpm removes no others.
func (p packer) contents(name string, files []file) (contents []object) {
	folders := map[string]bool{}
	for _, f := range files {
		entry := object{"dst": f.path, "src": f.source, "file_info": object{"mode": f.mode(), "mtime": p.date}}
		if f.link != "" {
			entry["type"], entry["src"], entry["file_info"] = "symlink", f.link, object{"mode": 0o777, "mtime": p.date}
		}
		contents = append(contents, entry)
		for folder := path.Dir(f.path); strings.Contains(folder, name); folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		contents = append(contents, object{"dst": folder, "type": "dir", "file_info": object{"mode": 0o755, "mtime": p.date}})
	}
	return contents
}
