package requirement

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"deps.dev/util/pypi"

	"ferry/internal/fault"
)

// pylock is the lock file of PEP 751.
type pylock struct {
	Version        string   `toml:"lock-version"`
	DefaultGroups  []string `toml:"default-groups"`
	RequiresPython string   `toml:"requires-python"`
	Environments   []string
	Extras         []string
	Groups         []string `toml:"dependency-groups"`
	Packages       []struct {
		Name, Version, Marker, Index   string
		Wheels                         []lockedFile
		Sdist, Archive, Directory, VCS *lockedFile
	}
}

type lockedFile struct {
	Type, URL, Path string
	Hashes          map[string]string
}

var membership = regexp.MustCompile(`["']([\w.-]+)["']\s+(not\s+)?in\s+(extras|dependency_groups)`)

func (r *Reader) readPylock(path string, asConstraints bool) {
	r.firstTime("pylock " + path)
	var lock pylock
	text, ok := r.decodeTOML(path, &lock)
	if !ok {
		return
	}
	if !strings.HasPrefix(lock.Version, "1.") {
		r.fail(fault.Input("%s has lock-version %.20q, and Ferry reads version 1", path, lock.Version).Fix("export it as a requirements file"))
		return
	}
	for _, name := range slices.Concat(lock.Extras, lock.Groups) {
		r.knownExtras = append(r.knownExtras, pypi.CanonPackageName(name))
	}
	r.addPythonRange(lock.RequiresPython, path+": requires-python")
	r.addEnvironments(lock.Environments, path+": environments")
	dir := filepath.Dir(path)
	for _, locked := range lock.Packages {
		line := locked.Name
		if locked.Version != "" {
			line += "==" + locked.Version
		}
		if locked.Marker != "" {
			line += " ; " + r.settleMemberships(locked.Marker, lock.DefaultGroups)
		}
		wanted, err := parse(line, dir)
		if wanted.Origin = originOf(path, text, locked.Name); err != nil {
			r.fail(fault.Input("%s: %.200q %w", wanted.Origin, line, err).Fix("export the file again"))
			continue
		}
		if direct := cmp.Or(locked.Archive, locked.Directory, locked.VCS); direct != nil {
			wanted = wanted.from(direct.location(dir))
		}
		for _, file := range append(locked.Wheels, *cmp.Or(locked.Sdist, locked.Archive, &lockedFile{})) {
			for algorithm, hex := range file.Hashes {
				if written := strings.ToLower(algorithm + ":" + hex); hash.MatchString(written) {
					wanted.Hashes = append(wanted.Hashes, written)
				}
			}
			if file.URL+file.Path != "" {
				wanted.Recorded = append(wanted.Recorded, file.location(dir))
			}
		}
		switch {
		case len(wanted.Hashes) > 0 || wanted.Source != (Location{}):
		case len(wanted.Recorded) > 0:
			r.recordSetting("recorded files of", wanted.Name)
		case locked.Index != "":
			r.setPackageIndex(wanted.Name, Address{Address: locked.Index, Origin: wanted.Origin})
		}
		r.add(wanted, asConstraints)
	}
}

func (f *lockedFile) location(dir string) Location {
	place := cmp.Or(f.Path, f.URL)
	if f.Type != "" && f.Path == "" {
		place = f.Type + "+" + place
	}
	location, _ := locate(place, dir) // a malformed address names nothing, and the index is asked instead
	if digest := f.Hashes["sha256"]; digest != "" && location.URL != "" {
		location.URL, _, _ = strings.Cut(location.URL, "#")
		location.URL += "#sha256=" + digest
	}
	return location
}

// settleMemberships replaces the tests of extras and groups, which only lock files have, by constants.
func (r *Reader) settleMemberships(marker string, defaultGroups []string) string {
	return membership.ReplaceAllStringFunc(marker, func(test string) string {
		match := membership.FindStringSubmatch(test)
		chosen := slices.Contains(r.Extras, pypi.CanonPackageName(match[1])) || match[3] != "extras" && slices.Contains(defaultGroups, match[1])
		if chosen == (match[2] == "") {
			return `os_name == "posix"`
		}
		return `os_name != "posix"`
	})
}
