package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/textfile"
	"ferry/manifest/requirement"
)

// newestSparkReleases has the newest known patch release of each series, newest first. init does not use the network.
var newestSparkReleases = []string{"4.3.0", "4.2.1", "4.1.4", "4.0.6", "3.5.10", "3.4.4", "3.3.4"}

// pythonSeries is the order in which Python versions are tried.
var pythonSeries = []string{"3.11", "3.12", "3.13", "3.14", "3.10", "3.9", "3.8"}

// maxPythonPatch is above the last patch release of every Python series.
const maxPythonPatch = 40

// findRequirements takes one file, since the more exact ones are usually exports of the last.
// It also takes a file that Load refuses, so that the project is not silently replaced by the default packages.
func (s *Starter) findRequirements(dir string) {
	for _, name := range []string{"requirements.txt", "pylock.toml", "pyproject.toml", "Pipfile"} {
		set, found := readPythonProject(filepath.Join(dir, name))
		if !found {
			continue
		}
		s.Requirements, s.python = name, set
		if project, found := readPythonProject(filepath.Join(dir, "pyproject.toml")); found && len(set.PythonRanges) == 0 {
			s.python.PythonRanges = project.PythonRanges
		}
		if ranges := s.listSparkRequirements(); len(ranges) == 1 {
			s.adoptSpark(padVersion(ranges[0].Pin()), name)
		}
		return
	}
}

func readPythonProject(path string) (set requirement.Set, found bool) {
	if _, err := os.Stat(path); err != nil {
		return set, false
	}
	var reader requirement.Reader
	reader.AddFile(path, false)
	set, problems := reader.Result()
	return set, !errors.Is(errors.Join(problems...), requirement.ErrNoDependencies)
}

// listSparkRequirements falls back on extras and groups, where projects keep the pyspark that the cluster provides.
func (s *Starter) listSparkRequirements() (found []requirement.Requirement) {
	for _, list := range [][]requirement.Requirement{slices.Concat(s.python.Requirements, s.python.Constraints), s.python.Unselected} {
		if found = slices.DeleteFunc(slices.Clone(list), func(r requirement.Requirement) bool { return r.Name != "pyspark" || r.Specifier == "" }); len(found) > 0 {
			break
		}
	}
	return found
}

func padVersion(version string) string { return Series(version+".0.0", 3) }

// chooseVersions sets the first Spark and Python that work together and that the Python project allows.
func (s *Starter) chooseVersions(dir string) {
	ranges := s.listSparkRequirements()
	// Only a pyspark requirement can replace the version that a pin or the POM chose.
	if s.Stack.Spark != "" && s.trySparkVersions(dir, ranges, []string{s.Stack.Spark}) {
		return
	}
	if (s.Stack.Spark == "" || len(ranges) > 0) && s.trySparkVersions(dir, ranges, listSparkCandidates(ranges)) {
		if len(ranges) > 0 {
			s.SparkFrom = s.Requirements
		}
		return
	}
	s.Stack.Spark = cmp.Or(s.Stack.Spark, defaultSpark)
	s.Stack.Python = sparkLineOf(s.Stack.Spark).goodPython
	var conditions []string
	for _, r := range ranges {
		conditions = append(conditions, r.String())
	}
	for _, r := range s.python.PythonRanges {
		conditions = append(conditions, "requires-python "+r.Text)
	}
	s.Warnings = append(s.Warnings, fault.Input("no supported Spark and Python versions satisfy %s (%s); the manifest has Spark %s and Python %s",
		s.Requirements, strings.Join(conditions, ", "), s.Stack.Spark, s.Stack.Python).Fix("change the project's requirements, or spark.version and python.version"))
}

// trySparkVersions reports whether it set one of candidates, with the most preferred Python that any of them supports.
func (s *Starter) trySparkVersions(dir string, ranges []requirement.Requirement, candidates []string) bool {
	for _, series := range listPythonCandidates(dir) {
		python, environment := s.findPythonVersion(series)
		for _, spark := range candidates {
			line := sparkLineOf(spark)
			isSupported := CompareVersions(series, line.oldestPython) >= 0 && CompareVersions(series, cmp.Or(line.newestPython, series)) <= 0
			if python != "" && isSupported && !slices.ContainsFunc(ranges, func(r requirement.Requirement) bool {
				return environment.MayMatch(r.Marker) && !requirement.AllowsVersion(r.Specifier, spark)
			}) {
				s.Stack.Spark, s.Stack.Python = spark, python
				return true
			}
		}
	}
	return false
}

func listSparkCandidates(ranges []requirement.Requirement) []string {
	candidates := []string{defaultSpark}
	for _, r := range ranges {
		if pin := padVersion(r.Pin()); fullVersion.MatchString(pin) && CompareVersions(pin, sparkLines[0].series) >= 0 {
			candidates = append(candidates, pin)
		}
	}
	for _, newest := range newestSparkReleases {
		for patch := numbers(newest)[2]; patch >= 0; patch-- {
			candidates = append(candidates, fmt.Sprintf("%s.%d", Series(newest, 2), patch))
		}
	}
	return candidates
}

var pinnedPython = regexp.MustCompile(`(?m)^(?:cpython[-@])?(3\.\d+)`)

// listPythonCandidates starts with the series in .python-version.
func listPythonCandidates(dir string) []string {
	text, _ := textfile.ReadPlain(filepath.Join(dir, ".python-version")) // the file is optional
	if match := pinnedPython.FindStringSubmatch(text); match != nil {
		return append([]string{match[1]}, pythonSeries...)
	}
	return pythonSeries
}

// findPythonVersion returns series if the project allows its newest patch release, else the newest allowed release, else "".
func (s *Starter) findPythonVersion(series string) (string, requirement.Environment) {
	for patch := maxPythonPatch; patch >= 0; patch-- {
		environment := requirement.Environment{Python: fmt.Sprintf("%s.%d", series, patch), Arch: content.ArchX86}
		if s.python.CheckEnvironment(environment) != nil {
			continue
		}
		if patch == maxPythonPatch {
			return series, environment
		}
		return environment.Python, environment
	}
	return "", requirement.Environment{}
}
