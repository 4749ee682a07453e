package pypi

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"ferry/fetch/pypi/uv"
	"ferry/internal/content"
	"ferry/manifest/requirement"
)

// farBack is how many newer releases must have been tried and given up before that is worth a warning.
const farBack = 10

// report says what about the solutions may surprise.
func (c *catalog) report(ctx context.Context, solutions []uv.Solution, picks []*pick) {
	for _, path := range c.Manifest.Python.Wanted.Blank {
		c.UI.Warnf("%s is empty; if a tool wrote it, check that the tool succeeded", path)
	}
	for _, local := range c.Manifest.Python.Wanted.LeftOut {
		c.UI.Warnf("%s: the bundle holds what %s needs, but not its own code; to bundle that too, add %q to python.build", local.Origin, local.Name, local.Name)
	}
	if groups := c.Manifest.Python.Wanted.OmittedGroups; len(groups) > 0 {
		c.UI.Stepf("Dependency groups are bundled only if python.extras names them; omitted: %s", strings.Join(groups, ", "))
	}
	for _, path := range c.Manifest.Python.Wanted.UnusedLocks {
		c.UI.Warnf("%s does not apply to a requirements file; to bundle its versions, name pyproject.toml or an export with hashes in python.requirements", path)
	}
	for _, name := range differing(solutions) {
		c.UI.Warnf("%s has different versions on the two architectures; objects that it pickles may not pass between them", name)
	}
	var notes []string
	for _, wanted := range c.wanted {
		for extra := range strings.SplitSeq(wanted.Extras, ",") {
			found := solutions[0][wanted.Name]
			if extra, _ = requirement.Normalize(strings.TrimSpace(extra)); slices.Contains(found.UnknownExtras, extra) {
				notes = append(notes, fmt.Sprintf("%s: %s %s has no extra %q, so nothing is bundled for it", wanted.Origin, wanted.Name, found.Version, extra))
			}
		}
	}
	for _, p := range picks {
		notes = append(notes, c.notesOn(p)...)
	}
	for _, note := range unique(notes) {
		c.UI.Warnf("%s", note)
	}
	c.reportKernel(ctx, solutions, picks)
}

func (c *catalog) notesOn(p *pick) (notes []string) {
	name := p.project.name + " " + p.version
	if p.chosen.Yanked {
		notes = append(notes, name+" was withdrawn (yanked) by its publisher, and is bundled only because it is pinned")
	}
	if links := c.links[p.project.name]; len(links) > 0 && p.chosen.path == "" && !slices.ContainsFunc(links, func(link *candidate) bool { return link.Name == p.chosen.Name }) {
		notes = append(notes, fmt.Sprintf("%s comes from %s, although find-links has %s; if that is a private package, pin its version or use python.wheels", name, p.project.index, links[0].Name))
	}
	kept := slices.ContainsFunc(p.project.previous, func(a content.Artifact) bool { return a.Version == p.version })
	if newest := p.project.newestStable(); kept && newest.files[0].path != "" && versionKey(newest.String()) != versionKey(p.version) {
		notes = append(notes, fmt.Sprintf("%s stays pinned, although your own files hold %s; 'ferry-bundle lock --upgrade %s' takes that", name, newest, p.project.name))
	}
	if kept || slices.ContainsFunc(p.project.wanted, func(r requirement.Requirement) bool { return r.Pin() != "" }) {
		return notes
	}
	tried, own := 0, p.project.releases[versionKey(p.version)]
	var nearest *release
	for _, r := range p.project.newerThan(p.version) {
		if tried += count(slices.ContainsFunc(r.files, (*candidate).wasRead)); !r.version.IsPrerelease() && !r.files[0].Yanked {
			nearest = r
		}
	}
	if tried >= farBack {
		notes = append(notes, fmt.Sprintf("%s is far behind %s: the other requirements rule out %d newer releases; require %s>%s to see which",
			name, p.project.newestStable(), tried, p.project.name, p.version))
	}
	for _, t := range c.targets {
		if nearest == nil || p.project.choose(nearest, t) != nil || p.project.choose(own, t) == nil {
			continue
		}
		if lack := lackOf(p.project, nearest, t); !errors.Is(lack, errOtherPython) {
			notes = append(notes, fmt.Sprintf("%s is taken because %s %s", name, nearest, lack.Cause))
		}
	}
	return notes
}

func (c *candidate) wasRead() bool { return c.knownMetadata() != "" }

var kernelMarker = regexp.MustCompile(`platform[_.](release|version)`)

// reportKernel warns if other kernels would get other packages, since the target does not state its own.
func (c *catalog) reportKernel(ctx context.Context, solutions []uv.Solution, picks []*pick) {
	written := lines(c.wanted)
	for _, p := range picks {
		written = append(written, p.headers["requires-dist"]...)
	}
	written = slices.DeleteFunc(written, func(line string) bool { return !kernelMarker.MatchString(line) })
	if len(written) == 0 {
		return
	}
	t := *c.targets[0]
	for _, t.Kernel = range []string{"3.10.0", "9.0.0"} {
		other, err := c.solveFor(ctx, &t, attempt{})
		if err != nil || !slices.Equal(slices.Sorted(maps.Keys(other)), slices.Sorted(maps.Keys(solutions[0]))) {
			c.UI.Warnf("the packages depend on the hosts' kernel, for which %s is assumed: %s", assumedKernel, strings.Join(unique(written), ", "))
			return
		}
	}
}
