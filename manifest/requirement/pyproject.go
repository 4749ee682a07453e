package requirement

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"deps.dev/util/pypi"
	"github.com/pelletier/go-toml/v2"

	"ferry/internal/fault"
	"ferry/internal/textfile"
)

// ErrNoDependencies is the problem of a pyproject.toml that only configures tools.
var ErrNoDependencies = errors.New("lists no [project] dependencies")

type pyproject struct {
	Project *struct {
		Name           string
		Dependencies   []string
		Optional       map[string][]string `toml:"optional-dependencies"`
		Dynamic        []string
		RequiresPython string `toml:"requires-python"`
	}
	// Groups hold requirements and {include-group = NAME} tables (PEP 735).
	Groups map[string][]any `toml:"dependency-groups"`
	Tool   struct {
		UV struct {
			Constraints     []string `toml:"constraint-dependencies"`
			DevDependencies []string `toml:"dev-dependencies"`
			// DefaultGroups is a list of names, or "all".
			DefaultGroups any `toml:"default-groups"`
			Groups        map[string]struct {
				RequiresPython string `toml:"requires-python"`
			} `toml:"dependency-groups"`
		}
		PDM struct {
			Groups map[string][]string `toml:"dev-dependencies"`
		}
		Poetry struct {
			Name         string
			Dependencies map[string]any
		}
	}
}

// decodeTOML reads a file that the set depends on.
func (r *Reader) decodeTOML(path string, into any) (text string, ok bool) {
	text, err := textfile.ReadPlain(path)
	if err == nil {
		r.set.Files = append(r.set.Files, path)
		err = unmarshalTOML(path, text, into)
	}
	if err != nil && r.firstTime("error "+path) {
		r.fail(err)
	}
	return text, err == nil
}

func unmarshalTOML(path, text string, into any) error {
	err := toml.Unmarshal([]byte(text), into)
	if syntax, isSyntax := errors.AsType[*toml.DecodeError](err); isSyntax {
		line, _ := syntax.Position()
		return fault.Input("%s:%d: %w", path, line, err).Fix("correct the file")
	}
	return err
}

// originOf names the first line of a TOML file that holds a string.
func originOf(path, text, value string) string {
	at := max(strings.Index(text, `"`+value+`"`), strings.Index(text, `'`+value+`'`))
	if at < 0 {
		return path
	}
	return fmt.Sprintf("%s:%d", path, 1+strings.Count(text[:at], "\n"))
}

// makeProjectKey returns the key in Reader.read of a pyproject.toml whose dependencies are read.
func makeProjectKey(path string) string { return "project " + makeAbsolute(path) }

// readProject requires what a pyproject.toml depends on, under the settings and lock files of its tools.
func (r *Reader) readProject(path string, extras []string, asConstraints bool) {
	var file pyproject
	text, ok := r.decodeTOML(path, &file)
	if !ok {
		return
	}
	r.firstTime(makeProjectKey(path))
	dir, problemCount := filepath.Dir(path), len(r.problems)
	tool := r.loadTable(dir, filepath.Base(path)).getTable("tool")
	r.readToolSettings(dir, tool, file.getName())
	switch isRefused := len(r.problems) > problemCount; {
	case isRefused && (file.Project == nil || file.isDynamic("dependencies")):
	case file.isDynamic("dependencies"):
		r.fail(fault.Input("%s: project.dynamic lists dependencies, so only the build backend knows them", path).
			Fix("name the requirements file that contains them, or the output of 'uv pip compile pyproject.toml'"))
	case file.Project == nil && tool.getTable("uv").hasKey("workspace"):
		r.refuseKey(tool.getTable("uv"), "workspace", "name each member's pyproject.toml in python.requirements")
	case file.Project == nil && len(file.Groups) == 0:
		r.fail(fault.Input("%s %w", path, ErrNoDependencies).Fix("name the requirements file that holds them"))
		return
	}

	workspaceRoot, _ := r.findUVWorkspace(dir)
	locks, pins := r.readAdjacentLocks(dir, workspaceRoot, file.getName()), unpinned
	if len(locks) > 0 && filepath.Base(locks[0].path) == "uv.lock" {
		r.uvLock, pins = locks[0].table, lockPinned
	}
	r.readUVSettings(workspaceRoot, pins)
	if filepath.Base(path) != "pyproject.toml" {
		r.applyUVProject(table{}, tool.getTable("uv"), pins)
	}
	r.readUVSettings(dir, pins)
	if pins == lockPinned {
		r.checkUVLockIndexes()
	}

	start := len(r.set.Requirements)
	r.inProject = true
	omitted := r.addDependencies(&file, path, text, slices.Concat(extras, file.listDefaultGroups()), asConstraints)
	r.inProject = false
	for _, lock := range locks {
		r.checkLockCovers(lock, r.set.Requirements[start:])
	}
	for _, name := range slices.Sorted(maps.Keys(omitted)) {
		if _, isGroup := file.listGroups()[name]; isGroup && !asConstraints {
			r.noteOmittedGroup(path + ": " + name)
		}
		for _, dependency := range omitted[name] {
			if unselected, err := parse(dependency, dir); err == nil {
				r.set.Unselected = append(r.set.Unselected, unselected)
			}
		}
	}
}

func (p *pyproject) isDynamic(key string) bool {
	return p.Project != nil && slices.Contains(p.Project.Dynamic, key)
}

// hasStaticDependencies reports whether project.dependencies is complete. Without that key, Poetry takes its own table.
func (p *pyproject) hasStaticDependencies() bool {
	return p.Project != nil && !p.isDynamic("dependencies") && (p.Project.Dependencies != nil || len(p.Tool.Poetry.Dependencies) == 0)
}

func (p *pyproject) getName() string {
	if p.Project == nil || p.Project.Name == "" {
		return "this-project"
	}
	return pypi.CanonPackageName(p.Project.Name)
}

// listGroups returns the requirements of each dependency group. An included group is written as an extra of the project.
func (p *pyproject) listGroups() map[string][]string {
	groups := map[string][]string{}
	for group, entries := range p.Groups {
		var texts []string
		for _, entry := range entries {
			if table, isTable := entry.(map[string]any); isTable {
				entry = fmt.Sprintf("%s[%v]", p.getName(), table["include-group"])
			}
			texts = append(texts, fmt.Sprint(entry))
		}
		groups[pypi.CanonPackageName(group)] = texts
	}
	for group, texts := range p.Tool.PDM.Groups {
		group = pypi.CanonPackageName(group)
		groups[group] = append(groups[group], texts...)
	}
	if texts := p.Tool.UV.DevDependencies; len(texts) > 0 {
		groups["dev"] = append(groups["dev"], texts...)
	}
	return groups
}

// listDefaultGroups returns the groups in tool.uv.default-groups. The dev group, uv's implicit default, is not among them.
func (p *pyproject) listDefaultGroups() []string {
	if p.Tool.UV.DefaultGroups == "all" {
		return slices.Sorted(maps.Keys(p.listGroups()))
	}
	return table{values: map[string]any{"": p.Tool.UV.DefaultGroups}}.getStrings("")
}

// lists returns the requirements of each extra and group, and the project's own under "".
func (p *pyproject) lists() map[string][]string {
	lists := p.listGroups()
	if p.Project != nil {
		lists[""] = p.Project.Dependencies
		for extra, texts := range p.Project.Optional {
			extra = pypi.CanonPackageName(extra)
			lists[extra] = slices.Concat(texts, lists[extra])
		}
	}
	return lists
}

// addDependencies returns the lists that extras did not select.
func (r *Reader) addDependencies(file *pyproject, path, text string, extras []string, asConstraints bool) (omitted map[string][]string) {
	lists := file.lists()
	omitted = maps.Clone(lists)
	r.knownExtras = append(r.knownExtras, slices.DeleteFunc(slices.Sorted(maps.Keys(lists)), func(name string) bool { return name == "" })...)
	if file.Project != nil {
		r.addPythonRange(file.Project.RequiresPython, path+": project.requires-python")
	}
	// selection is an extra, and the marker of the self-reference that selected it.
	type selection struct{ extra, marker string }
	var queue []selection
	enqueue := func(extras []string, marker string) {
		for _, extra := range extras {
			extra = pypi.CanonPackageName(strings.TrimSpace(extra))
			if !slices.ContainsFunc(queue, func(s selection) bool { return s.extra == extra && strings.Contains(marker, s.marker) }) {
				queue = append(queue, selection{extra, marker})
			}
		}
	}
	enqueue(append([]string{""}, extras...), "")
	for i := 0; i < len(queue); i++ {
		extra, marker := queue[i].extra, queue[i].marker
		if _, isKnown := lists[extra]; !isKnown && extra != "" && file.isDynamic("optional-dependencies") {
			r.fail(fault.Input("%s: project.dynamic lists optional-dependencies, so only the build backend knows the extra %q", path, extra).
				Fix("name the requirements file that contains the extra's dependencies"))
		}
		for group, settings := range file.Tool.UV.Groups {
			if pypi.CanonPackageName(group) == extra {
				r.addPythonRange(settings.RequiresPython, path+": tool.uv.dependency-groups."+group+".requires-python")
			}
		}
		for _, dependency := range lists[extra] {
			parsed, err := parse(dependency, filepath.Dir(path))
			parsed.Origin, parsed.Marker = originOf(path, text, dependency), joinMarkers([]string{marker, parsed.Marker}, "and")
			switch location, hasSource := r.sourceLocations[parsed.Name]; {
			case err != nil:
				r.refuseRequirement(dependency, parsed.Origin, err)
			case parsed.Name == file.getName():
				enqueue(strings.Split(parsed.Extras, ","), parsed.Marker)
			case hasSource && r.inProject:
				r.add(parsed.from(location), asConstraints)
			default:
				r.add(parsed, asConstraints)
			}
		}
		delete(omitted, extra)
	}
	for _, constraint := range file.Tool.UV.Constraints {
		r.addText(constraint, filepath.Dir(path), originOf(path, text, constraint), nil, true)
	}
	return omitted
}
