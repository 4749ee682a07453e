package pomfile

import (
	"cmp"
	"encoding/xml"
	"os"
	"path/filepath"
	"slices"

	"deps.dev/util/maven"

	"ferry/internal/fault"
	"ferry/internal/outfile"
)

// Module is a POM in a source tree.
type Module struct {
	maven.Project
	XMLName            xml.Name           `xml:"project"`
	PluginRepositories []maven.Repository `xml:"pluginRepositories>pluginRepository"`

	Path string `xml:"-"`
}

// Name returns group:artifact.
func (m *Module) Name() string {
	return string(cmp.Or(m.GroupID, m.Parent.GroupID) + ":" + m.ArtifactID)
}

// Reactor returns a project's POM, then those of its modules, then the parents that lie beside them.
// It applies no profile or property. Stored locks have a digest of exactly this list of files.
func Reactor(path string) ([]*Module, error) {
	var modules []*Module
	known := func(path string) bool {
		return slices.ContainsFunc(modules, func(m *Module) bool { return outfile.Same(m.Path, path) })
	}
	for queue := []string{path}; len(queue) > 0; queue = queue[1:] {
		if known(queue[0]) {
			continue
		}
		m := &Module{Path: queue[0]}
		if err := Read(m.Path, m); err != nil {
			return nil, fault.Input("%s is not a Maven project: %w", m.Path, err).Fix("name a pom.xml that 'mvn validate' accepts")
		}
		modules = append(modules, m)
		for _, module := range m.Modules {
			if !module.ContainsProperty() {
				queue = append(queue, m.beside(module))
			}
		}
	}
	for i := 0; i < len(modules); i++ {
		declared := modules[i].Parent
		parent := &Module{Path: modules[i].beside(cmp.Or(declared.RelativePath, ".."))}
		// Maven looks in the repositories if no file there is the parent.
		if declared.ArtifactID != "" && !known(parent.Path) && Read(parent.Path, parent) == nil && parent.Name() == declared.Name() {
			modules = append(modules, parent)
		}
	}
	return modules, nil
}

// beside resolves a reference to another POM, which may name only its folder.
func (m *Module) beside(reference maven.String) string {
	path := filepath.Join(filepath.Dir(m.Path), string(reference))
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return filepath.Join(path, "pom.xml")
	}
	return path
}
