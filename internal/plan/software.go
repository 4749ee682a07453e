package plan

import (
	"path"
	"strconv"
	"strings"

	"ferry/hosts"
	"ferry/internal/content"
	"ferry/internal/node"
	"ferry/templates"
)

// software names the trees that come from the bundle. A name covers every architecture,
// so that one path holds on all hosts.
type software struct {
	prefix node.Prefix
	names  map[content.Kind]string
	// environment is the virtual environment that joins the interpreter, the wheels and Spark's modules.
	environment string
	python      *node.Python
}

func nameSoftware(prefix node.Prefix, release *content.Release, systemPython string) *software {
	s := &software{prefix: prefix, names: map[content.Kind]string{}}
	for _, kind := range []content.Kind{content.KindJDK, content.KindSpark, content.KindHadoop, content.KindPython, content.KindWheel, content.KindMaven, content.KindMavenTool} {
		if component := release.Find(kind); component != nil && len(component.Artifacts) > 0 {
			s.names[kind] = treeName(string(kind), placements(component.Artifacts))
		}
	}
	if python := release.Find(content.KindPython); python != nil {
		s.python = &node.Python{Version: minorVersion(python.Version), Interpreter: s.path(content.KindPython, "bin/python3")}
		if python.Source == content.SourceSystem {
			s.python.Interpreter = systemPython
		}
		s.environment = treeName("environment", s.python, s.names[content.KindWheel], s.names[content.KindSpark])
	}
	return s
}

// placements keeps what decides a tree's bytes, so that a new mirror or licence text changes no name.
func placements(artifacts []content.Artifact) []any {
	var placed []any
	for _, a := range artifacts {
		if a.Place != nil {
			placed = append(placed, []any{a.SHA256, a.Arch, a.Place})
		}
	}
	return placed
}

// path is a path inside a component's tree, or "" if the bundle lacks that component.
func (s *software) path(kind content.Kind, inside string) string {
	if s.names[kind] == "" {
		return ""
	}
	return path.Join(s.prefix.Tree(s.names[kind]), inside)
}

// javaMajor is 0 without a JDK.
func javaMajor(release *content.Release) (number int) {
	if jdk := release.Find(content.KindJDK); jdk != nil {
		major, _, _ := strings.Cut(jdk.Version, ".")
		number, _ = strconv.Atoi(major)
	}
	return number
}

// describe puts the software's paths into values.
func (s *software) describe(release *content.Release, values *templates.Values) {
	if jdk := release.Find(content.KindJDK); jdk != nil {
		values.JavaHome, values.JavaMajor = s.path(content.KindJDK, jdk.Home), javaMajor(release)
	}
	if spark := release.Find(content.KindSpark); spark != nil {
		values.SparkHome, values.Scala = s.path(content.KindSpark, ""), spark.Scala
	}
	if s.environment != "" {
		values.Python = s.prefix.Tree(s.environment) + "/bin/python3"
	}
	values.HadoopHome, values.Wheels = s.path(content.KindHadoop, ""), s.path(content.KindWheel, "")
	values.MavenRepository, values.MavenHome = s.path(content.KindMaven, ""), s.path(content.KindMavenTool, "")
}

// trees returns a host's software, and the links to it that its release holds.
func (s *software) trees(t *Topology, host *hosts.Host, arch string) (trees []node.Tree, links map[string]string) {
	links = map[string]string{}
	add := func(link, inside string, tree node.Tree) {
		trees = append(trees, tree)
		if link != "" {
			links[link] = path.Join(s.prefix.Tree(tree.Name), inside)
		}
	}
	var files, wheels []content.Artifact
	usesPython := false
	for _, component := range t.Components(host) {
		tree := node.Tree{Name: s.names[component.Kind], Artifacts: component.For(arch)}
		switch component.Kind {
		case content.KindFile:
			files = append(files, tree.Artifacts...)
		case content.KindWheel:
			wheels = tree.Artifacts
			if t.isEdge(host) && tree.Name != "" {
				add("wheels", "", wheelhouse(tree))
			}
		case content.KindPython:
			usesPython, tree.Python = true, s.python
			if tree.Name != "" {
				add("", "", tree)
			}
		default:
			if tree.Name != "" {
				add(string(component.Kind), component.Home, tree)
			}
		}
	}
	if usesPython {
		add("python", "", s.virtualEnvironment(wheels))
	}
	if len(files) > 0 {
		add("files", "", node.Tree{Name: treeName("files", placements(files)), Artifacts: files})
	}
	return trees, links
}

// wheelhouse offers the wheels themselves to pip and uv.
func wheelhouse(tree node.Tree) node.Tree {
	wheels := tree.Artifacts
	tree.Artifacts = make([]content.Artifact, len(wheels))
	for i, wheel := range wheels {
		wheel.Place = &content.Placement{Format: content.FormatCopy, To: wheel.File}
		tree.Artifacts[i] = wheel
	}
	return tree
}

func (s *software) virtualEnvironment(wheels []content.Artifact) node.Tree {
	tree := node.Tree{
		Name: s.environment, Artifacts: wheels, Python: s.python,
		Files: []node.File{textFile("pyvenv.cfg", "home = "+path.Dir(s.python.Interpreter)+"\ninclude-system-site-packages = false\n")},
		Links: map[string]string{"bin/python": "python3", "bin/python" + s.python.Version: "python3", "bin/python3": s.python.Interpreter, "lib64": "lib"},
	}
	if spark := s.path(content.KindSpark, ""); spark != "" {
		text := templates.File("spark.pth", templates.Values{SparkHome: spark})
		tree.Files = append(tree.Files, textFile("lib/python"+s.python.Version+"/site-packages/ferry-spark.pth", text))
	}
	return tree
}
