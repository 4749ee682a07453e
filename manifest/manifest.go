// Package manifest reads bundle.toml and its lock. It never uses the network.
package manifest

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"ferry/internal/fault"
	"ferry/internal/tomlfile"
)

// Manifest is a valid bundle.toml with its defaults filled in. A section that the file lacks is nil.
// The doc and jsonschema tags here and in its sections go into the schema for editors.
type Manifest struct {
	Name    string        `toml:"name" doc:"Shown in reports and on the hosts. Default: bundle."`
	Version tomlfile.Text `toml:"version" doc:"Your own version of the bundle. Default: 1."`
	Target  Target        `toml:"target" doc:"The hosts inside, never the machine that builds."`
	JDK     *Runtime      `toml:"jdk" doc:"The JDK, which Spark and Hadoop need."`
	Spark   *Runtime      `toml:"spark" doc:"Apache Spark."`
	Hadoop  *Runtime      `toml:"hadoop" doc:"HDFS and YARN. Without them, Spark runs on local disks."`
	Python  *Python       `toml:"python" doc:"An interpreter, and the wheels for it."`
	Maven   *Maven        `toml:"maven" doc:"A Maven repository for the edge hosts."`
	Images  []Image       `toml:"image" doc:"A container image."`
	Files   []File        `toml:"file" doc:"Any other file for the hosts."`

	// TOML gives errors their line, and resolves the paths that the manifest names.
	TOML *tomlfile.File `toml:"-"`
}

// Load reads a manifest and reports all of its problems together.
func Load(path string) (*Manifest, error) {
	m := &Manifest{Name: "bundle", Version: "1"}
	var err error
	if m.TOML, err = tomlfile.Decode(path, m); errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Input("there is no %s", path).Fix("run 'ferry-bundle init' to write one, or name another with -f")
	} else if err != nil {
		return nil, err
	}
	problems := slices.Concat(m.checkName("name", m.Name), m.checkName("version", string(m.Version)), m.Target.validate(m))
	for _, section := range m.Runtimes() {
		problems = append(problems, section.validate(m)...)
	}
	if m.Python != nil {
		problems = append(problems, m.Python.validate(m)...)
	}
	if m.Maven != nil {
		problems = append(problems, m.Maven.validate(m)...)
	}
	problems = slices.Concat(problems, m.validateImages(), m.validateFiles())
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return m, nil
}

// Dir returns the folder that the manifest's paths are relative to.
func (m *Manifest) Dir() string { return filepath.Dir(m.TOML.Name) }

// Origin returns the content.Artifact.Path of a local file, given as TOML.Path returns it:
// relative to the manifest where it can be, and with slashes.
func (m *Manifest) Origin(path string) string {
	dir, dirErr := filepath.Abs(m.Dir())
	absolute, pathErr := filepath.Abs(path)
	relative, err := filepath.Rel(dir, absolute)
	if errors.Join(dirErr, pathErr, err) != nil {
		return filepath.ToSlash(absolute)
	}
	return filepath.ToSlash(relative)
}
