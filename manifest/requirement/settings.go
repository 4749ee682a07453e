package requirement

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"deps.dev/util/pypi"

	"ferry/internal/fault"
)

// allPackages is pip's wildcard in --no-binary and --only-binary.
const allPackages = ":all:"

// SetIndex makes address the default index. The index that it replaces becomes one of RequiredIndexes.
func (s *Set) SetIndex(address Address) {
	if s.Index.Address != "" {
		s.RequiredIndexes = append(s.RequiredIndexes, s.Index)
	}
	s.Index, s.IndexIsConfigured = address, false
}

// FindNoBinaryOrigin returns the setting that rules out the wheels of a package, or "".
func (s *Set) FindNoBinaryOrigin(name string) string {
	if origin, found := s.noBinary[name]; found {
		return origin
	}
	return s.noBinary[allPackages]
}

// IsHashPinned reports whether a hash or a source fixes every requirement, so that no index can substitute a package.
func (s *Set) IsHashPinned() bool { return areHashPinned(s.Requirements, s.Constraints) }

func areHashPinned(requirements, constraints []Requirement) bool {
	hashed := map[string]bool{}
	for _, r := range slices.Concat(requirements, constraints) {
		hashed[r.Name] = hashed[r.Name] || len(r.Hashes) > 0
	}
	return slices.Contains(slices.Collect(maps.Values(hashed)), true) &&
		!slices.ContainsFunc(requirements, func(r Requirement) bool { return !hashed[r.Name] && r.Source == (Location{}) })
}

// DescribeSettings returns one line for each setting that affects the result, for the lock's input digest.
// It leaves out index options in requirements files, which the files' own digests cover.
func (s *Set) DescribeSettings() []string {
	lines := slices.Clone(s.settings)
	if !s.IsHashPinned() {
		lines = append(lines, s.indexSettings...)
	}
	for _, name := range slices.Sorted(maps.Keys(s.noBinary)) {
		if s.noBinary[name] != "" || s.noBinary[allPackages] != "" {
			lines = append(lines, fmt.Sprintf("no-binary %s %t", name, s.noBinary[name] != ""))
		}
	}
	return lines
}

func (r *Reader) recordSetting(key, value string) {
	r.set.settings = append(r.set.settings, key+" "+value)
}

// addConfiguredIndex adds an index from a tool's settings, which rank below a requirements file's options.
func (r *Reader) addConfiguredIndex(address Address, isDefault bool) {
	kind := "default index "
	switch {
	case !isDefault:
		kind, r.set.ExtraIndexes = "extra index ", append(r.set.ExtraIndexes, address)
	case r.set.Index.Address == "":
		r.set.Index, r.set.IndexIsConfigured = address, true
	default:
		r.set.RequiredIndexes = append(r.set.RequiredIndexes, address)
	}
	r.set.indexSettings = append(r.set.indexSettings, kind+address.Address)
}

func (r *Reader) setPackageIndex(name string, address Address) {
	previous, found := r.set.PackageIndexes[name]
	if !found {
		r.set.PackageIndexes[name] = address
		r.set.indexSettings = append(r.set.indexSettings, "index of "+name+" "+address.Address)
	} else if !IsSameIndex(previous.Address, address.Address) {
		r.fail(fault.Input("%s and %s name different indexes for %s", previous.Origin, address.Origin, name).Fix("name the same index in both"))
	}
}

// IsSameIndex compares two index addresses, ignoring credentials and a trailing slash.
func IsSameIndex(a, b string) bool {
	return strings.TrimRight(Redact(a), "/") == strings.TrimRight(Redact(b), "/")
}

func (r *Reader) allowPrereleases() {
	r.set.Prereleases = true
	r.recordSetting("prerelease", "allow")
}

// setBinaryPolicy applies the comma-separated names of a no-binary setting, or of only-binary if origin is "".
func (r *Reader) setBinaryPolicy(values []string, origin string) {
	for _, name := range strings.FieldsFunc(strings.Join(values, ","), func(c rune) bool { return c == ',' || c == ' ' }) {
		switch name {
		case ":none:":
			maps.DeleteFunc(r.set.noBinary, func(_, other string) bool { return (other == "") == (origin == "") })
		case allPackages:
			r.set.noBinary = map[string]string{name: origin}
		default:
			r.set.noBinary[pypi.CanonPackageName(name)] = origin
		}
	}
}

func (r *Reader) noteOmittedGroup(origin string) {
	if !slices.Contains(r.set.OmittedGroups, origin) {
		r.set.OmittedGroups = append(r.set.OmittedGroups, origin)
	}
}

// finishBlocked unblocks the packages whose files are fixed, and refuses a direct requirement on any other.
func (r *Reader) finishBlocked() {
	for _, local := range r.set.LeftOut {
		r.set.Blocked[local.Name] = fault.Input("%s: another package requires the local project %s, and %[2]s from an index may be a different package", local.Origin, local.Name).
			Fix("add %q to python.build", local.Name)
	}
	for _, fixed := range slices.Concat(r.set.Requirements, r.set.Constraints) {
		if len(fixed.Hashes)+len(fixed.Recorded) > 0 || fixed.Source != (Location{}) {
			delete(r.set.Blocked, fixed.Name)
		}
	}
	for _, required := range r.set.Requirements {
		if err := r.set.Blocked[required.Name]; err != nil && required.Marker == "" && r.firstTime("blocked "+required.Name) {
			r.fail(err)
		}
	}
}
