package uv

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Problem is a set of requirements to resolve. All are in the form of PEP 508.
type Problem struct {
	Platform Platform
	// Index is the only place where uv looks.
	Index                     string
	Requirements, Constraints []string
	// Overrides replace every requirement on their packages. Excludes are the names of packages to omit.
	Overrides, Excludes []string
	// Preferences are NAME==VERSION lines that uv keeps where it can.
	Preferences []string
	Prereleases bool
}

// Package is one member of a solution.
type Package struct {
	Version string
	// Via names the packages that depend on this one.
	Via []string
	// Requested says that one of the problem's requirements names it.
	Requested bool
	// UnknownExtras were asked of it, and this version has none of those names.
	UnknownExtras []string
}

// Solution maps normalised names to packages.
type Solution map[string]Package

// The files that uv is given. Its complaints name them.
const (
	RequirementsFile = "requirements.in"
	ConstraintsFile  = "constraints.in"
	overridesFile    = "overrides.in"
	excludesFile     = "excludes.in"
	solutionFile     = "solution.txt"
)

// Compile resolves a problem with wheels alone, so that no package's code runs.
// If uv finds no solution, the error is a *Refusal.
func (t *Tool) Compile(ctx context.Context, problem Problem) (Solution, error) {
	dir, err := os.MkdirTemp(t.dir, "compile-")
	if err != nil {
		return nil, err
	}
	interpreter, err := problem.Platform.writeInterpreter(dir)
	for name, lines := range map[string][]string{
		RequirementsFile: problem.Requirements, ConstraintsFile: problem.Constraints,
		overridesFile: problem.Overrides, excludesFile: problem.Excludes, solutionFile: problem.Preferences,
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(strings.Join(lines, "\n")), 0o600))
	}
	if err != nil {
		return nil, err
	}
	args := []string{
		"pip", "compile", RequirementsFile, "--constraints", ConstraintsFile, "--output-file", solutionFile,
		"--overrides", overridesFile, "--excludes", excludesFile,
		"--python", interpreter, "--default-index", problem.Index, "--only-binary", ":all:",
		"--no-header", "--annotation-style", "line",
	}
	if problem.Prereleases {
		args = append(args, "--prerelease", "allow")
	}
	output, warnings, err := t.run(ctx, dir, nil, args...)
	solution := parseSolution(output)
	for _, match := range unknownExtra.FindAllStringSubmatch(warnings, -1) {
		if found, ok := solution[match[1]]; ok {
			found.UnknownExtras = append(found.UnknownExtras, match[2])
			solution[match[1]] = found
		}
	}
	return solution, err
}

var unknownExtra = regexp.MustCompile("The package `([^`=]+)==[^`]*` does not have an extra named `([^`]+)`")

// parseSolution reads lines such as "six==1.17.0  # via -r requirements.in, python-dateutil".
func parseSolution(output string) Solution {
	solution := Solution{}
	for line := range strings.Lines(output) {
		pin, parents, _ := strings.Cut(line, "# via ")
		name, version, isPin := strings.Cut(strings.TrimSpace(pin), "==")
		if !isPin {
			continue
		}
		found := Package{Version: version}
		for parent := range strings.SplitSeq(strings.TrimSpace(parents), ", ") {
			switch {
			case strings.HasPrefix(parent, "-r "):
				found.Requested = true
			case parent != "" && parent != name && !strings.HasPrefix(parent, "-"):
				found.Via = append(found.Via, parent)
			}
		}
		solution[name] = found
	}
	return solution
}
