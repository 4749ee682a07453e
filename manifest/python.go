package manifest

import (
	"slices"
	"strings"

	"ferry/internal/tomlfile"
	"ferry/manifest/requirement"
)

// Python is the [python] section: an interpreter and the wheels for it.
// The lock goes stale when the section's JSON form changes, or one of Wanted.Files.
type Python struct {
	Runtime
	Packages       tomlfile.List `toml:"packages" doc:"Requirements as pip takes them."`
	Requirements   tomlfile.List `toml:"requirements" doc:"Files of requirements: pip's, pyproject.toml or pylock.toml."`
	Constraints    tomlfile.List `toml:"constraints" doc:"Files that limit versions and add no packages."`
	Wheels         tomlfile.List `toml:"wheels" doc:"Folders of your own wheels."`
	Extras         tomlfile.List `toml:"extras" doc:"Extras and dependency groups to take from a pyproject.toml or pylock.toml."`
	Build          tomlfile.List `toml:"build" doc:"The packages that may be built from source."`
	IgnoreCeilings tomlfile.List `toml:"ignore_ceilings" doc:"The packages that Spark's version limits do not apply to."`
	Index          string        `toml:"index" doc:"The package index, in place of your pip and uv settings."`

	// Wanted is all of the above that asks for packages, read by Load.
	Wanted requirement.Set `toml:"-" json:"-"`
}

// WantsWheels reports whether the section asks for any package.
func (p *Python) WantsWheels() bool { return len(p.Packages)+len(p.Requirements)+len(p.Wheels) > 0 }

// validate checks all but the Runtime.
func (p *Python) validate(m *Manifest) []error {
	problems := slices.Concat(m.checkURL("python.index", p.Index), m.checkPackageNames("python.extras", p.Extras),
		m.checkPackageNames("python.build", p.Build), m.checkPackageNames("python.ignore_ceilings", p.IgnoreCeilings))
	reader := requirement.Reader{Build: p.Build, Extras: p.Extras}
	for _, text := range p.Packages {
		reader.Add(text, m.Dir(), m.TOML.Place("python.packages"))
	}
	readFiles := func(key string, paths []string, asConstraints bool) {
		for _, path := range paths {
			missing := m.checkFile(key, path)
			if problems = append(problems, missing...); missing == nil {
				reader.AddFile(m.TOML.Path(path), asConstraints)
			}
		}
	}
	readFiles("python.requirements", p.Requirements, false)
	readFiles("python.constraints", p.Constraints, true)
	if p.Index == "" && len(p.Packages)+len(p.Wheels) > 0 {
		reader.AddDirectorySettings(m.Dir())
	}
	for _, dir := range p.Wheels {
		reader.AddWheels(m.TOML.Path(dir), m.TOML.Place("python.wheels"))
	}
	wanted, unreadable := reader.Result()
	if p.Wanted = wanted; len(unreadable) > 0 {
		return append(problems, unreadable...)
	}
	if p.Index != "" {
		p.Wanted.SetIndex(requirement.Address{Address: p.Index, Origin: m.TOML.Place("python.index")})
	}
	if len(p.Extras) > 0 && len(reader.KnownExtras()) == 0 {
		return append(problems, m.TOML.Errorf("python.extras", "no file in python.requirements has extras").Fix("write a package's extras in brackets: pandas[excel]"))
	}
	return append(problems, m.checkWords("python.extras", "extra", p.Extras, reader.KnownExtras())...)
}

// meaning returns the section in one spelling, and the requirements as they were read:
// a ${VARIABLE} can change them while their files stay the same.
func (p *Python) meaning(asWritten bool) []any {
	section := *p
	section.Packages = slices.Clone(p.Packages)
	for i, text := range p.Packages {
		if !asWritten {
			section.Packages[i] = requirement.LowerName(text)
		}
	}
	var lines []string
	for _, r := range slices.Concat(p.Wanted.Requirements, p.Wanted.Constraints) {
		lines = append(lines, r.String()+" "+r.Source.URL)
	}
	slices.Sort(lines)
	if settings := p.Wanted.DescribeSettings(); len(settings) > 0 {
		return []any{section, lines, settings}
	}
	return []any{section, lines}
}

// checkPackageNames normalises names in place.
func (m *Manifest) checkPackageNames(key string, names []string) (problems []error) {
	for i, written := range names {
		var valid bool
		if names[i], valid = requirement.Normalize(strings.TrimSpace(written)); !valid {
			problems = append(problems, m.TOML.Errorf(key, "%.80q is not a name", requirement.Redact(written)).Fix("write the name alone, without a version"))
		}
	}
	return problems
}
