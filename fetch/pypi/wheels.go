package pypi

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"ferry/fetch"
	"ferry/fetch/pypi/index"
	"ferry/fetch/pypi/uv"
	"ferry/internal/content"
	"ferry/internal/term"
	"ferry/manifest"
)

// assumedKernel is the platform_release that markers see. The target does not state one.
const assumedKernel = "5.14.0"

// Request is what Wheels needs to know.
type Request struct {
	Manifest *manifest.Manifest
	// Python is the locked interpreter. Spark is nil in a bundle without it.
	Python, Spark *content.Component
	// Previous holds the pins to keep, or is nil.
	Previous *content.Component
	// Upgrading lets a pin move if a package that was let go needs that for its newest release.
	Upgrading bool
	// MayBuild lets the packages in python.build run their code. It must be false where a signing key is at hand.
	MayBuild bool
	UI       *term.UI
}

// Wheels resolves the manifest's Python packages for every architecture of its target, and pins their wheels.
func Wheels(ctx context.Context, client *fetch.Client, request Request) (content.Component, error) {
	ctx, cancel := context.WithCancel(ctx) // ends whatever uv asked for ahead and never needed
	defer cancel()
	c, err := newCatalog(ctx, Client(client), request)
	if err != nil {
		return content.Component{}, err
	}
	defer c.tool.Close()
	for {
		solutions, err := c.solve(ctx)
		if err != nil {
			return content.Component{}, err
		}
		picks, misinformed, err := c.collect(ctx, solutions)
		if err != nil {
			return content.Component{}, err
		}
		if !misinformed { // otherwise the wheel's own metadata is known now, and the next round has it
			if err := c.checkPaths(picks); err != nil {
				return content.Component{}, err
			}
			c.report(ctx, solutions, picks)
			return c.component(solutions, picks), nil
		}
	}
}

func newCatalog(ctx context.Context, client *fetch.Client, request Request) (*catalog, error) {
	request.UI = cmp.Or(request.UI, term.Discard())
	section := request.Manifest.Python
	c := &catalog{
		Request: request, client: client, wanted: section.Wanted.Requirements, limits: section.Wanted.Constraints,
		links: map[string][]*candidate{}, previous: map[string][]content.Artifact{}, projects: map[string]func() (*project, error){},
	}
	for _, arch := range request.Manifest.Target.Arch {
		c.targets = append(c.targets, newTarget(uv.Platform{
			Arch: arch, Python: manifest.Series(request.Python.Version+".0", 3), Minor: secondNumber(request.Python.Version),
			Glibc: secondNumber(string(request.Manifest.Target.Glibc)), Kernel: assumedKernel,
		}))
	}
	for _, pinned := range cmp.Or(request.Previous, &content.Component{}).Artifacts {
		c.previous[pinned.Name] = append(c.previous[pinned.Name], pinned)
	}
	indexes, err := chooseIndexes(client, request.Manifest)
	if err == nil {
		err = checkProject(client, request.Manifest, request.Python, nil)
	}
	if err != nil {
		return nil, err
	}
	if set := &section.Wanted; !set.NoIndex {
		c.indexes = indexes
		if len(indexes) > 1 && set.Index.Address != "" && !set.IndexIsConfigured {
			c.indexes = moveMirrorsLast(ctx, client, indexes)
		}
	}
	// Spark may have to be downloaded from one of the indexes, whose logins the client now has.
	if err := c.addSpark(ctx); err != nil {
		return nil, err
	}
	if err := c.readLinks(ctx); err != nil {
		return nil, err
	}
	// A project's own index need not carry uv, and its pinned digest makes any source safe.
	usual, _ := index.Choose(client, index.Settings{})
	c.tool, err = uv.Borrow(ctx, client, unique(slices.Concat(indexes, usual)))
	return c, err
}

func (c *catalog) addSpark(ctx context.Context) error {
	if c.Spark == nil {
		return nil
	}
	facts, err := readSpark(ctx, c.client, c.Spark)
	limits, added := sparkNeeds(c.Spark.Version, c.targets[0].Minor, c.Manifest.Python.IgnoreCeilings)
	c.provided, c.sparkLimits = facts.provided(c.Spark.Version), limits
	c.wanted, c.limits = slices.Concat(c.wanted, added), slices.Concat(c.limits, limits)
	if needs := slices.Concat(limits, added); len(needs) > 0 {
		c.UI.Stepf("Spark %s needs %s (python.ignore_ceilings lifts any of these)", c.Spark.Version, strings.Join(lines(needs), "  "))
	}
	return err
}

func secondNumber(version string) int {
	_, second, _ := strings.Cut(manifest.Series(version, 2), ".")
	number, _ := strconv.Atoi(second)
	return number
}
