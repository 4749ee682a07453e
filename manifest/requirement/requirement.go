// Package requirement reads Python requirements in the forms that people keep them:
// pip's requirements files, pyproject.toml and pylock.toml. It never uses the network.
package requirement

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"deps.dev/util/pypi"
)

// Requirement is one requirement of PEP 508, or a file or folder named as pip allows.
type Requirement struct {
	// Name is normalised. Extras is a list with commas.
	Name, Extras, Specifier, Marker string
	// Source is set if the package must come from one place, rather than from an index.
	Source Location
	// Hashes, as "sha256:HEX", lists the only files that may be used.
	Hashes []string
	// Recorded lists where a lock file saw those files.
	Recorded []Location
	// Origin is the file and line that it was read from.
	Origin string
}

// Location is an address, perhaps with a login, or a local path.
type Location struct{ URL, Path string }

// File returns the last element of the address or path.
func (l Location) File() string {
	if parsed, err := url.Parse(l.URL); err == nil && l.Path == "" {
		return path.Base(parsed.Path)
	}
	return filepath.Base(l.Path)
}

// String returns the requirement by name, without its Source.
func (r Requirement) String() string {
	text := r.Name
	if r.Extras != "" {
		text += "[" + r.Extras + "]"
	}
	text += r.Specifier
	if r.Marker != "" {
		text += " ; " + r.Marker
	}
	return text
}

// Pin returns the one version that the requirement allows, or "".
func (r Requirement) Pin() string {
	if !strings.HasPrefix(r.Specifier, "==") || strings.ContainsAny(r.Specifier, ",*") {
		return ""
	}
	return strings.TrimLeft(r.Specifier, "=")
}

const (
	namePattern   = `[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?`
	extrasPattern = `(?:\[([\w.\-, \t]*)\])?`
	clausePattern = `(?:===?|[~!<>]=|[<>])\s*[\w.*+!-]+`
	markerPattern = `(?:;\s*([^\r\n]+))?$`
)

var (
	validName    = regexp.MustCompile(`^` + namePattern + `$`)
	leadingName  = regexp.MustCompile(`^` + namePattern + `(?:$|[\s\[(<>=!~;@])`)
	validVersion = regexp.MustCompile(`^[\w.!+]+$`)
	byVersion    = regexp.MustCompile(`^(` + namePattern + `)\s*` + extrasPattern + `\s*\(?\s*((?:` + clausePattern + `\s*,\s*)*(?:` + clausePattern + `)?)\s*\)?\s*` + markerPattern)
	byPlace      = regexp.MustCompile(`^(?:(` + namePattern + `)\s*` + extrasPattern + `\s*@\s*)?([^\r\n]+?)` + extrasPattern + `\s*` + markerPattern)
	isPlace      = regexp.MustCompile(`^(?:` + namePattern + `\s*` + extrasPattern + `\s*@|\.|[^;]*[/\\]|[^;\s]*\.(?:whl|tar\.gz|zip)(?:$|[\[;\s]))`)
	sdistName    = regexp.MustCompile(`^(` + namePattern + `?)-(\d[\w.!+]*)\.(?:tar\.gz|zip)$`)
	eggName      = regexp.MustCompile(`[#&]egg=(` + namePattern + `)`)
	drivePath    = regexp.MustCompile(`^/[A-Za-z]:`)

	errSyntax = errors.New("is not a requirement")
)

// Normalize returns a package's name as indexes and locks spell it, and whether it is a name at all.
func Normalize(name string) (string, bool) {
	return pypi.CanonPackageName(name), validName.MatchString(name)
}

// LowerName returns a requirement with its package's name in lower case.
func LowerName(text string) string { return leadingName.ReplaceAllStringFunc(text, strings.ToLower) }

// Distribution reads the package's name and version from the name of a wheel or an sdist.
func Distribution(file string) (name, version string, ok bool) {
	if stem, isWheel := strings.CutSuffix(file, ".whl"); isWheel {
		parts := strings.Split(stem, "-")
		if len(parts) != 5 && len(parts) != 6 {
			return "", "", false
		}
		name, ok = Normalize(parts[0])
		return name, parts[1], ok && validVersion.MatchString(parts[1])
	}
	match := sdistName.FindStringSubmatch(file)
	if match == nil {
		return "", "", false
	}
	return pypi.CanonPackageName(match[1]), match[2], true
}

// parse reads one requirement, whose relative paths start at dir. A folder's Name may be left empty.
func parse(text, dir string) (Requirement, error) {
	text = strings.TrimSpace(text)
	if !isPlace.MatchString(text) {
		match := byVersion.FindStringSubmatch(text)
		if match == nil {
			return Requirement{}, errSyntax
		}
		specifier := strings.TrimSuffix(strings.Join(strings.Fields(match[3]), ""), ",")
		return Requirement{Name: pypi.CanonPackageName(match[1]), Extras: match[2], Specifier: specifier, Marker: match[4]}, nil
	}
	match := byPlace.FindStringSubmatch(text)
	if match == nil {
		return Requirement{}, errSyntax
	}
	source, err := locate(match[3], dir)
	name := match[1]
	if egg := eggName.FindStringSubmatch(match[3]); egg != nil {
		name = cmp.Or(name, egg[1])
	}
	r := Requirement{Name: pypi.CanonPackageName(name), Extras: cmp.Or(match[2], match[4]), Marker: match[5]}
	return r.from(source), err
}

// from ties a requirement to one file or folder.
func (r Requirement) from(source Location) Requirement {
	r.Source = source
	if name, version, ok := Distribution(source.File()); ok {
		r.Name, r.Specifier = cmp.Or(r.Name, name), "=="+version
	}
	return r
}

func locate(place, dir string) (Location, error) {
	if strings.HasPrefix(place, "file:") || strings.Contains(place, "://") {
		address, err := url.Parse(place)
		if err != nil {
			return Location{}, errSyntax
		}
		if address.Scheme != "file" {
			return Location{URL: place}, nil
		}
		if place = cmp.Or(address.Path, address.Opaque); drivePath.MatchString(place) {
			place = place[1:]
		}
	}
	if place = filepath.FromSlash(strings.ReplaceAll(place, `\`, "/")); !filepath.IsAbs(place) {
		place = filepath.Join(dir, place)
	}
	return Location{Path: place}, nil
}
