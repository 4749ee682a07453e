package manifest

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"ferry/internal/content"
	"ferry/internal/pomfile"
	"ferry/manifest/requirement"
)

//go:embed starter.toml.tmpl
var starterTemplate string

// Starter is a first bundle.toml.
type Starter struct {
	// Requirements and Project name the user's files that it takes in, and SparkFrom the one that chose Spark.
	Requirements, Project, SparkFrom string
	Stack                            Stack
	// Warnings describe the project's version requirements that Stack does not meet.
	Warnings []error

	python requirement.Set
}

// NewStarter suits a bundle.toml to the Python and Maven projects in a folder. Load reports any faults that they have.
func NewStarter(dir string) Starter {
	var s Starter
	s.findRequirements(dir)
	s.findProject(dir)
	s.chooseVersions(dir)
	line := sparkLineOf(s.Stack.Spark)
	if !slices.Contains(line.scala, s.Stack.Scala) {
		s.Stack.Scala = line.scala[0]
	}
	s.Stack.Hadoop = line.goodHadoop
	return s
}

var sparkLibrary = regexp.MustCompile(`^org\.apache\.spark:.*_(2\.\d+)$`)

func (s *Starter) findProject(dir string) {
	const name = "pom.xml"
	if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
		return
	}
	s.Project = name
	modules, _ := pomfile.Reactor(filepath.Join(dir, name))
	for i, module := range modules {
		project := module.Project
		if i > 0 {
			project.MergeParent(modules[0].Project)
		}
		_ = project.Interpolate() // what stays unresolved chooses nothing
		for _, dependency := range slices.Concat(project.Dependencies, project.DependencyManagement.Dependencies) {
			if match := sparkLibrary.FindStringSubmatch(dependency.Name()); match != nil {
				s.Stack.Scala = match[1]
				s.adoptSpark(string(dependency.Version), name)
			}
		}
	}
}

// adoptSpark takes the first version that Ferry can install.
func (s *Starter) adoptSpark(version, file string) {
	if s.SparkFrom == "" && fullVersion.MatchString(version) && CompareVersions(version, sparkLines[0].series) >= 0 {
		s.Stack.Spark, s.SparkFrom = version, file
	}
}

// Text lists each publisher's own site before its package registry, or with registriesOnly just the registry.
func (s Starter) Text(registriesOnly bool) (string, error) {
	sources := func(kind content.Kind) string {
		rules := runtimeRules[kind]
		if registriesOnly {
			return fmt.Sprintf("%q", rules.registry)
		}
		return fmt.Sprintf("[%q, %q]", rules.publisher, rules.registry)
	}
	starter := template.Must(template.New("").Funcs(template.FuncMap{"sources": sources, "defaultScala": DefaultScala}).Parse(starterTemplate))
	var text strings.Builder
	err := starter.Execute(&text, s)
	return text.String(), err
}
