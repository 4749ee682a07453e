package requirement

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ferry/internal/fault"
)

// Address is an index's address, perhaps with a login, and the file and line that gave it.
// Name is set for one of uv's named indexes, whose credentials may be in environment variables.
type Address struct{ Address, Origin, Name string }

// Set is all that a manifest's inputs ask for.
type Set struct {
	Requirements, Constraints []Requirement
	Index                     Address
	ExtraIndexes              []Address
	NoIndex, Prereleases      bool
	// Links are the local files and the pages that --find-links offers.
	Links []Location
	// LeftOut are the local projects whose dependencies are required, but not their own code.
	LeftOut []Requirement
	// Blank are the files of requirements that hold nothing at all, as a failed export leaves them.
	Blank []string
	// Files are the local files that the set depends on.
	Files []string
	// Meanings holds those of Files that are in pip's format, without comments, blank lines or capitals in packages' names.
	Meanings map[string]string

	// IndexIsConfigured says that Index comes from a tool's settings, which add to the user's extra indexes.
	IndexIsConfigured bool
	// PackageIndexes maps a package to the only index that may provide it.
	PackageIndexes map[string]Address
	// NamedIndexes are queried only if another field lists them. Their credentials apply to the files of a lock.
	NamedIndexes []Address
	// RequiredIndexes are stated by the project but not applied. Resolution is refused unless other settings select them.
	RequiredIndexes []Address
	// Blocked maps a package that must not come from an index to the error to report if it is needed.
	Blocked map[string]error
	// Overrides and Excludes are uv's override-dependencies and exclude-dependencies.
	Overrides []Requirement
	Excludes  []string
	// RequireHashes is the origin of --require-hashes, or "".
	RequireHashes string
	// PythonRanges are the projects' requires-python specifiers.
	PythonRanges []Condition
	// Unselected are the requirements of extras and groups that are not bundled. OmittedGroups are the origins of those groups.
	Unselected    []Requirement
	OmittedGroups []string
	// UnusedLocks are lock files beside a requirements file that has no hashes.
	UnusedLocks []string

	environments            []Condition
	noBinary                map[string]string // origin by package name or allPackages; "" for only-binary
	settings, indexSettings []string
}

// Reader gathers a Set, and every problem on the way.
type Reader struct {
	// Build names the packages that may be built from source, and Extras those wanted of a pyproject.toml.
	Build, Extras []string

	set         Set
	problems    []error
	including   []string        // the files being read, outermost first
	read        map[string]bool // so that a file included twice is read once
	knownExtras []string

	uvLock          table
	sourceLocations map[string]Location // the paths and addresses in tool.uv.sources, by package name
	inProject       bool                // sourceLocations apply only below a pyproject.toml that the manifest names
}

// initialize allocates the maps on first use.
func (r *Reader) initialize() {
	if r.sourceLocations == nil {
		r.sourceLocations, r.set.PackageIndexes = map[string]Location{}, map[string]Address{}
		r.set.Blocked, r.set.noBinary = map[string]error{}, map[string]string{}
	}
}

// Add reads one requirement, whose relative paths start at dir.
func (r *Reader) Add(text, dir, origin string) {
	r.initialize()
	r.addText(text, dir, origin, nil, false)
}

// AddFile reads a file of any supported kind. Constraints limit versions and add no packages.
func (r *Reader) AddFile(path string, asConstraints bool) {
	r.initialize()
	switch name := strings.ToLower(filepath.Base(path)); {
	case strings.HasPrefix(name, "pylock.") && strings.HasSuffix(name, ".toml"):
		r.readPylock(path, asConstraints)
	case strings.HasSuffix(name, ".toml"):
		r.readProject(path, r.Extras, asConstraints)
	case exporters[name] != "":
		r.fail(fault.Input("%s is in its tool's own format", path).Fix("run '%s' and name that file", exporters[name]))
	case asConstraints:
		r.readRequirements(path, "", true)
	default:
		r.readRequirementsWithSettings(path)
	}
}

var exporters = map[string]string{
	"uv.lock":          "uv export -o requirements.txt",
	"poetry.lock":      "poetry export -o requirements.txt",
	"pdm.lock":         "pdm export -o requirements.txt",
	"pipfile":          "pipenv requirements --hash > requirements.txt",
	"pipfile.lock":     "pipenv requirements --hash > requirements.txt",
	"environment.yml":  "pip list --format freeze > requirements.txt",
	"environment.yaml": "pip list --format freeze > requirements.txt",
}

// AddWheels requires every package that has a wheel in a folder, from that folder alone.
func (r *Reader) AddWheels(dir, origin string) {
	before := len(r.set.Requirements)
	for _, path := range r.distributionsIn(dir, origin) {
		if name, _, _ := Distribution(filepath.Base(path)); strings.HasSuffix(path, ".whl") || slices.Contains(r.Build, name) {
			r.set.Requirements = append(r.set.Requirements, Requirement{Name: name, Source: Location{Path: path}, Origin: origin})
		}
	}
	if _, err := os.Stat(dir); err == nil && len(r.set.Requirements) == before {
		r.fail(fault.Input("%s: %s holds no wheels", origin, dir).Fix("name the folder that holds the .whl files"))
	}
}

// KnownExtras lists the extras and dependency groups of every pyproject.toml read so far.
func (r *Reader) KnownExtras() []string { return r.knownExtras }

// Result returns the set and its problems.
func (r *Reader) Result() (Set, []error) {
	r.initialize()
	// A local project's name must not be looked up in an index, where it may be a stranger's.
	r.set.Requirements = slices.DeleteFunc(r.set.Requirements, r.isLeftOut)
	r.finishBlocked()
	return r.set, r.problems
}

func (r *Reader) isLeftOut(required Requirement) bool {
	return slices.ContainsFunc(r.set.LeftOut, func(local Requirement) bool { return local.Name == required.Name })
}

func (r *Reader) distributionsIn(dir, origin string) (paths []string) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		r.fail(fault.Input("%s: %w", origin, err).Fix("name a folder of wheels, relative to that file"))
	}
	for _, entry := range entries {
		if _, _, ok := Distribution(entry.Name()); ok {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		} else if strings.HasSuffix(entry.Name(), ".whl") && !strings.HasPrefix(entry.Name(), ".") {
			r.fail(fault.Input("%s: %s is not a wheel's name", origin, filepath.Join(dir, entry.Name())).Fix("give it back the name it was built with, or remove it"))
		}
	}
	r.set.Files = append(r.set.Files, paths...)
	return paths
}

func (r *Reader) addText(text, dir, origin string, hashes []string, asConstraint bool) {
	wanted, err := parse(text, dir)
	if err != nil {
		r.refuseRequirement(text, origin, err)
		return
	}
	wanted.Origin, wanted.Hashes = origin, hashes
	r.add(wanted, asConstraint)
}

func (r *Reader) refuseRequirement(text, origin string, err error) {
	r.fail(fault.Input("%s: %.200q %w", origin, Redact(text), err).Fix(`write it as pip takes it, such as pandas, pandas==2.2.3 or pandas>=2,<3`))
}

func (r *Reader) add(wanted Requirement, asConstraint bool) {
	if path := wanted.Source.Path; path != "" {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			r.fail(fault.Input("%s: %w", wanted.Origin, err).Fix("correct the path, which is relative to that file; for a package from an index, write NAME==VERSION"))
			return
		case !info.IsDir():
			r.set.Files = append(r.set.Files, path)
		case !r.keepsFolder(&wanted, asConstraint):
			return
		}
	}
	switch {
	case wanted.Name == "":
		r.fail(fault.Input("%s: cannot tell which package this is", wanted.Origin).Fix("write it as NAME @ ADDRESS"))
	case asConstraint:
		wanted.Extras = ""
		r.set.Constraints = append(r.set.Constraints, wanted)
	default:
		r.set.Requirements = append(r.set.Requirements, wanted)
	}
}

// maxProblems keeps a file that is not a requirements file at all from filling the screen.
const maxProblems = 20

func (r *Reader) fail(problem error) {
	if len(r.problems) < maxProblems {
		r.problems = append(r.problems, problem)
	}
}

var login = regexp.MustCompile(`://\S*@`)

// Redact removes logins from the addresses in a text.
func Redact(text string) string { return login.ReplaceAllString(text, "://") }
