package pypi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"deps.dev/util/semver"

	"ferry/internal/fault"
	"ferry/manifest/requirement"
)

// diagnose says what is wrong with a project that a failure mentions, if anything is.
func (c *catalog) diagnose(p *project, version string, t *target, wheelsAreLacking bool) (note, remedy string) {
	if c.provided[p.name] != nil {
		return fmt.Sprintf("%s %s comes with the bundled Spark, and no other can be added", p.name, c.provided[p.name].version),
			"change spark.version, or the requirement that needs another " + p.name
	}
	if len(p.releases) == 0 {
		indexes, _ := c.selectIndexes(p.name) // lookUp has reported the error
		if len(indexes) == 0 {
			return "--no-index is set, and no file of " + p.name + " was given", "add its wheel, or remove --no-index"
		}
		return fmt.Sprintf("%s is not in %s", p.name, describeIndexes(indexes)), "check the spelling of " + p.name + ", or name its index in python.index"
	}
	r := p.releases[versionKey(version)]
	if version != "" && r == nil {
		return fmt.Sprintf("%s has no release %s in %s; its newest there is %s", p.name, version, cmp.Or(string(p.index), "the files given"), p.newestFirst()[0]), "choose another version of " + p.name
	}
	if r = cmp.Or(r, p.newestWanted()); wheelsAreLacking && p.choose(r, t) == nil {
		lack := lackOf(p, r, t)
		return fmt.Sprintf("%s %s %s", p.name, r, lack.Cause), lack.Remedy
	}
	if slices.ContainsFunc(c.sparkLimits, func(limit requirement.Requirement) bool { return limit.Name == p.name }) && !wheelsAreLacking {
		return fmt.Sprintf("parts of PySpark fail with other versions of %s", p.name), fmt.Sprintf("add %q to python.ignore_ceilings if you do not use those parts", p.name)
	}
	return "", ""
}

func (p *project) newestStable() *release { return firstStable(p.newestFirst()) }

// newestWanted is newestStable among the releases that the user's requirements allow, if they allow any.
func (p *project) newestWanted() *release {
	releases := slices.DeleteFunc(p.newestFirst(), func(r *release) bool {
		return slices.ContainsFunc(p.wanted, func(wanted requirement.Requirement) bool {
			allowed, err := semver.PyPI.ParseConstraint(wanted.Specifier)
			return wanted.Specifier != "" && err == nil && !allowed.MatchVersion(r.version)
		})
	})
	if len(releases) == 0 {
		return p.newestStable()
	}
	return firstStable(releases)
}

func firstStable(releases []*release) *release {
	return releases[max(0, slices.IndexFunc(releases, func(r *release) bool { return !r.version.IsPrerelease() && !r.files[0].Yanked }))]
}

var errOtherPython = errors.New("has no wheel for this Python")

// lackOf says why no file of a release suits a target.
func lackOf(p *project, r *release, t *target) *fault.Error {
	glibc, runsOnArch, hasWheel, hasSource := 0, false, false, false
	for _, file := range r.files {
		fit := t.fit(file.Name)
		if fit.glibc != 0 && (glibc == 0 || fit.glibc < glibc) {
			glibc = fit.glibc
		}
		runsOnArch, hasWheel, hasSource = runsOnArch || fit.runsOnArch, hasWheel || file.isWheel(), hasSource || !file.isWheel()
	}
	build := fmt.Sprintf("add %q to python.build, or put a wheel of it in a folder that python.wheels names", p.name)
	switch {
	case glibc != 0:
		return fault.Failed("needs glibc 2.%d", glibc).Fix("raise target.glibc to 2.%d if every host has it, or choose an older %s", glibc, p.name)
	case !hasWheel && p.name == "pyspark":
		return fault.Failed("is Spark itself").Fix("add a [spark] section, which provides pyspark")
	case !hasWheel:
		return fault.Failed("is published only as source").Fix("%s", build)
	case runsOnArch:
		return fault.Failed("%w", errOtherPython).Fix("choose another python.version, or another version of %s", p.name)
	case hasSource:
		return fault.Failed("has no wheel for Linux on %s", t.Arch).Fix("%s", build)
	}
	return fault.Failed("has no wheel for Linux on %s", t.Arch).Fix(`remove %s, or limit it by a marker such as ; sys_platform == "win32" or ; platform_machine != %q`, p.name, t.Arch)
}
