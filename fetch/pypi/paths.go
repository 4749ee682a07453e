package pypi

import (
	"archive/zip"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"ferry/internal/fault"
)

var (
	// dataDirectory matches a wheel's NAME.data prefix, with the scheme if that is site-packages.
	dataDirectory = regexp.MustCompile(`^[^/]+\.data/(?:(purelib/|platlib/|data/lib/python[^/]+/site-packages/)|(?:scripts|data)/)`)
	sparkPath     = regexp.MustCompile(`^(?:pyspark|py4j)(?:/|\.py$|\.[^/]*so$)`)
	// incidentalPath matches what many wheels install by mistake, and no package loads.
	// jupyter.py only runs jupyter_core, and is in both that package and jupyter 1.0.0, which requires it.
	incidentalPath = regexp.MustCompile(`^(?:tests?|docs?|examples?|benchmarks?)/|(?:^|/)(?:__pycache__/|\.DS_Store$)|^jupyter\.py$|` +
		`^(?:[^/]+\.data/data/)?(?:[^/]+\.(?:md|rst)|pyproject\.toml|setup\.(?:py|cfg)|MANIFEST\.in|` +
		`(?i:readme|licen[cs]e|copying|notice|changelog|changes|authors|requirements)(?:[-_][\w-]+)?(?:\.txt)?)$`)
	docstring = regexp.MustCompile(`(?s)""".*?"""`)
	// namespaceLine matches a line of the __init__.py that each distribution of a namespace package has.
	namespaceLine = regexp.MustCompile(`^\s*(?:#|$|try:|except ImportError:|pass\b)|\b(?:pkgutil|pkg_resources|extend_path|declare_namespace)\b`)
)

const excludeHint = "if another package requires it, list it under exclude-dependencies in a uv.toml beside the requirements file"

// maxNamespaceSize bounds how much of an __init__.py is read.
const maxNamespaceSize = 16 << 10

// installedFile is one wheel's file at an installation path.
type installedFile struct {
	owner *pick
	// size and checksum identify the content. They are zero for a namespace declaration, since all are equivalent.
	size     uint64
	checksum uint32
}

// checkPaths refuses wheels that install different files at one path, or that hide Spark's own Python packages.
func (c *catalog) checkPaths(picks []*pick) error {
	installed := map[string][]installedFile{}
	var problems []error
	for _, p := range picks {
		problems = append(problems, c.addPaths(p, installed))
	}
	return errors.Join(problems...)
}

// addPaths adds the files of one wheel to installed, up to its first conflict.
func (c *catalog) addPaths(p *pick, installed map[string][]installedFile) error {
	archive, err := zip.OpenReader(p.wheel.fetched.Path)
	if err != nil {
		return err
	}
	defer archive.Close()
	for _, member := range archive.File {
		if member.FileInfo().IsDir() {
			continue
		}
		name := getInstallationPath(member.Name)
		if c.Spark != nil && sparkPath.MatchString(name) {
			return fault.Failed("%s installs %s, which conflicts with the pyspark and py4j of the bundled Spark", p.wheel.Name, name).
				Fix("remove %s from the requirements; %s", p.project.name, excludeHint)
		}
		if incidentalPath.MatchString(path.Clean(member.Name)) {
			continue
		}
		file := installedFile{owner: p}
		if !isNamespaceDeclaration(member) {
			file.size, file.checksum = member.UncompressedSize64, member.CRC32
		}
		for _, other := range installed[name] {
			sharesTarget := slices.ContainsFunc(p.targets, func(t *target) bool { return slices.Contains(other.owner.targets, t) })
			if other.owner != p && sharesTarget && (other.size != file.size || other.checksum != file.checksum) {
				return fault.Failed("%s and %s install different files at %s", other.owner.wheel.Name, p.wheel.Name, name).
					Fix("remove %s or %s from the requirements; %s", other.owner.project.name, p.project.name, excludeHint)
			}
		}
		installed[name] = append(installed[name], file)
	}
	return nil
}

// getInstallationPath returns a path relative to site-packages, or to the parent of the scheme directories for other schemes.
func getInstallationPath(member string) string {
	member = path.Clean(member)
	match := dataDirectory.FindStringSubmatch(member)
	switch {
	case match == nil:
		return member
	case match[1] != "":
		return member[len(match[0]):]
	}
	_, inScheme, _ := strings.Cut(member, "/")
	return "<environment>/" + inScheme
}

func isNamespaceDeclaration(member *zip.File) bool {
	if path.Base(member.Name) != "__init__.py" || member.UncompressedSize64 > maxNamespaceSize {
		return false
	}
	body, err := member.Open()
	if err != nil {
		return false
	}
	defer body.Close()
	text, err := io.ReadAll(io.LimitReader(body, maxNamespaceSize))
	return err == nil && !slices.ContainsFunc(strings.Split(docstring.ReplaceAllString(string(text), ""), "\n"), func(line string) bool { return !namespaceLine.MatchString(line) })
}
