package requirement

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"deps.dev/util/semver"

	"ferry/internal/fault"
)

// Condition is a version specifier or an environment marker that a project states, and the setting that states it.
type Condition struct{ Text, Origin string }

// Environment is CPython on Linux. Python is a version with three numbers. An empty field is unknown.
type Environment struct{ Python, Arch string }

// AllowsVersion reports whether a PEP 440 specifier allows version. A malformed specifier allows none.
func AllowsVersion(specifier, version string) bool {
	for clause := range strings.SplitSeq(specifier, ",") {
		if constraint, err := semver.PyPI.ParseConstraint(clause); err != nil || !constraint.Match(version) {
			return false
		}
	}
	return true
}

// CheckEnvironment returns an error if a project does not support the environment.
func (s *Set) CheckEnvironment(environment Environment) error {
	var problems []error
	for _, required := range s.PythonRanges {
		if !AllowsVersion(required.Text, environment.Python) {
			problems = append(problems, fault.Input("%s is %.80q, which excludes the bundle's Python %s", required.Origin, required.Text, environment.Python).
				Fix("set python.version to a version in that range, or change requires-python"))
		}
	}
	for _, supported := range s.environments {
		if !environment.MayMatch(supported.Text) {
			problems = append(problems, fault.Input("%s excludes Python %s on Linux %s", supported.Origin, environment.Python, environment.Arch).
				Fix("add that environment to the project and lock the project again, or change [target] or python.version"))
		}
	}
	return errors.Join(problems...)
}

func (r *Reader) addPythonRange(specifier, origin string) {
	if condition := (Condition{specifier, origin}); specifier != "" && !slices.Contains(r.set.PythonRanges, condition) {
		r.set.PythonRanges = append(r.set.PythonRanges, condition)
	}
}

func (r *Reader) addEnvironments(markers []string, origin string) {
	if len(markers) > 0 {
		r.set.environments = append(r.set.environments, Condition{joinMarkers(markers, "or"), origin})
	}
}

// joinMarkers combines the non-empty markers with "and" or "or".
func joinMarkers(markers []string, operator string) string {
	markers = slices.DeleteFunc(slices.Clone(markers), func(marker string) bool { return marker == "" })
	if len(markers) < 2 {
		return cmp.Or(markers...)
	}
	return "(" + strings.Join(markers, ") "+operator+" (") + ")"
}

var markerOperator = regexp.MustCompile(`'|\b(?:and|or)\b`)

// MayMatch returns false only if marker is certainly false in the environment. It is for decisions that
// precede resolution; uv evaluates the markers of requirements.
func (e Environment) MayMatch(marker string) bool {
	expression, err := parser.ParseExpr(markerOperator.ReplaceAllStringFunc(marker, func(operator string) string {
		return map[string]string{"'": `"`, "and": "&&", "or": "||"}[operator]
	}))
	return err != nil || e.evaluateMarker(expression)
}

func (e Environment) evaluateMarker(expression ast.Expr) bool {
	operation, isBinary := ast.Unparen(expression).(*ast.BinaryExpr)
	switch {
	case !isBinary:
		return true
	case operation.Op == token.LAND:
		return e.evaluateMarker(operation.X) && e.evaluateMarker(operation.Y)
	case operation.Op == token.LOR:
		return e.evaluateMarker(operation.X) || e.evaluateMarker(operation.Y)
	}
	literal, isLiteral := operation.Y.(*ast.BasicLit)
	name := fmt.Sprint(operation.X)
	actual := map[string]string{
		"python_version": e.Python[:max(0, strings.LastIndex(e.Python, "."))], "python_full_version": e.Python,
		"os_name": "posix", "sys_platform": "linux", "platform_system": "Linux", "platform_machine": e.Arch,
		"implementation_name": "cpython", "platform_python_implementation": "CPython",
	}[name]
	if !isLiteral || actual == "" {
		return true
	}
	expected := strings.Trim(literal.Value, `"`)
	if strings.HasPrefix(name, "python_") {
		return AllowsVersion(operation.Op.String()+expected, actual)
	}
	return (actual == expected) == (operation.Op != token.NEQ)
}
