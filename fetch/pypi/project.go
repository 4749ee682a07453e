package pypi

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"deps.dev/util/pypi"
	"deps.dev/util/semver"

	"ferry/fetch/pypi/index"
	"ferry/internal/content"
	"ferry/manifest/requirement"
)

// project is all that is on offer under one name. It does not change once it has been looked up.
type project struct {
	name     string
	index    index.Index // empty if no index had it
	mayBuild bool
	// wanted are the requirements and constraints that name it, and previous its files in the last lock.
	wanted   []requirement.Requirement
	previous []content.Artifact
	releases map[string]*release
}

// release is the files of one version.
type release struct {
	version *semver.Version
	files   []*candidate
}

func (r *release) String() string { return r.files[0].version }

// add passes over files of other projects, and those whose version is not one of PEP 440, as pip does.
func (p *project) add(files ...*candidate) {
	for _, file := range files {
		version, err := semver.PyPI.Parse(file.version)
		if err != nil || file.project != p.name {
			continue
		}
		key := versionKey(file.version)
		if p.releases[key] == nil {
			p.releases[key] = &release{version: version}
		}
		p.releases[key].files = append(p.releases[key].files, file)
	}
}

// hasSource reports whether a requirement names the project's file directly.
func (p *project) hasSource() bool {
	return slices.ContainsFunc(p.wanted, func(r requirement.Requirement) bool { return r.Source != (requirement.Location{}) })
}

func (p *project) removeWheels() {
	maps.DeleteFunc(p.releases, func(_ string, r *release) bool {
		r.files = slices.DeleteFunc(r.files, (*candidate).isWheel)
		return len(r.files) == 0
	})
}

// mayHold reports whether a file of the same name is on offer, and no digest tells the two apart.
// Then the user's mirror serves it, where a lock file's own address may be out of reach.
func (p *project) mayHold(file *candidate) bool {
	r := p.releases[versionKey(file.version)]
	return r != nil && slices.ContainsFunc(r.files, func(other *candidate) bool {
		return other.Name == file.Name && (other.Digest.Algorithm != file.Digest.Algorithm || other.Digest == file.Digest)
	})
}

// versionKey is the same for all spellings of a version, such as 1.0 and 1.0.0.
func versionKey(version string) string {
	key := pypi.CanonVersion(version)
	numbers := releaseNumbers.FindString(key)
	return trailingZeros.ReplaceAllString(numbers, "") + key[len(numbers):]
}

var (
	releaseNumbers = regexp.MustCompile(`^[\d!]+(\.\d+)*`)
	trailingZeros  = regexp.MustCompile(`(\.0)+$`)
)

func (p *project) newestFirst() []*release {
	return slices.SortedFunc(maps.Values(p.releases), func(a, b *release) int { return b.version.Compare(a.version) })
}

// newerThan returns the releases after one that the project has, newest first.
func (p *project) newerThan(version string) []*release {
	releases := p.newestFirst()
	return releases[:max(0, slices.Index(releases, p.releases[versionKey(version)]))]
}

// choose returns the file of a release that would be bundled for a target, or nil.
// The user's hashes come first, then the last lock, and only then pip's order.
func (p *project) choose(r *release, t *target) (best *candidate) {
	var bestMerit []int
	hashes, _ := p.hashesFor(r.String())
	for _, file := range r.files {
		score := t.fit(file.Name).score
		if score == 0 && (file.isWheel() || !p.mayBuild) {
			continue
		}
		merit := []int{
			count(file.built || slices.Contains(hashes, file.Digest.String())),
			count(slices.ContainsFunc(p.previous, func(a content.Artifact) bool { return a.File == file.Name })),
			count(!file.Yanked), score, buildNumber(file.Name), count(file.path != ""),
		}
		if slices.Compare(merit, bestMerit) > 0 {
			best, bestMerit = file, merit
		}
	}
	return best
}

// hashesFor returns the hashes that the user allows for a version, if any, and where they are written.
func (p *project) hashesFor(version string) (hashes []string, origin string) {
	public, _, _ := strings.Cut(version, "+")
	for _, wanted := range p.wanted {
		if pin := versionKey(wanted.Pin()); len(wanted.Hashes) > 0 && (pin == "" || pin == versionKey(version) || pin == versionKey(public)) {
			hashes, origin = append(hashes, wanted.Hashes...), wanted.Origin
		}
	}
	return hashes, origin
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
