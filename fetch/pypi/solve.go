package pypi

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"ferry/fetch/pypi/uv"
	"ferry/manifest/requirement"
)

// attempt is one way to pose the problem.
type attempt struct {
	// holdPins makes the last lock's versions binding, where otherwise they are only preferred.
	holdPins bool
	// shared names the projects of which only releases that suit every architecture are offered.
	shared []string
}

// solve returns a solution for each target. It keeps every pin if any solution does, and gives all
// architectures the same versions if it can: a driver and its executors exchange pickled objects.
func (c *catalog) solve(ctx context.Context) ([]uv.Solution, error) {
	try := attempt{holdPins: len(c.previous) > 0 && !c.Upgrading}
	solutions, err := c.solveAll(ctx, try)
	if isRefusal(err) && try.holdPins {
		try.holdPins = false
		solutions, err = c.solveAll(ctx, try)
	}
	for err == nil {
		more := slices.DeleteFunc(differing(solutions), func(name string) bool { return slices.Contains(try.shared, name) })
		if len(more) == 0 {
			break
		}
		try.shared = append(try.shared, more...)
		alike, err := c.solveAll(ctx, try)
		if isRefusal(err) {
			break
		} else if err != nil {
			return nil, err
		}
		solutions = alike
	}
	return solutions, err
}

func isRefusal(err error) bool {
	_, is := errors.AsType[*uv.Refusal](err)
	return is
}

// differing names the packages that have more than one version among the solutions.
func differing(solutions []uv.Solution) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(solutions[0])) {
		if slices.ContainsFunc(solutions[1:], func(other uv.Solution) bool {
			found, has := other[name]
			return has && versionKey(found.Version) != versionKey(solutions[0][name].Version)
		}) {
			names = append(names, name)
		}
	}
	return names
}

// solveAll reports only the first target's failure: the others' would mostly repeat it.
func (c *catalog) solveAll(ctx context.Context, try attempt) ([]uv.Solution, error) {
	solutions, failures := make([]uv.Solution, len(c.targets)), make([]error, len(c.targets))
	var group sync.WaitGroup
	for i, t := range c.targets {
		group.Go(func() { solutions[i], failures[i] = c.solveFor(ctx, t, try) })
	}
	group.Wait()
	return solutions, cmp.Or(failures...)
}

func (c *catalog) solveFor(ctx context.Context, t *target, try attempt) (solution uv.Solution, err error) {
	set := &c.Manifest.Python.Wanted
	problem := uv.Problem{
		Platform: t.Platform, Requirements: lines(c.wanted), Constraints: lines(c.limits),
		Overrides: lines(set.Overrides), Excludes: set.Excludes, Prereleases: set.Prereleases,
	}
	for _, name := range slices.Sorted(maps.Keys(c.previous)) {
		for _, pinned := range c.previous[name] {
			if pinned.Arch == "" || pinned.Arch == t.Arch {
				problem.Preferences = append(problem.Preferences, name+"=="+pinned.Version)
			}
		}
	}
	if try.holdPins {
		problem.Constraints = append(problem.Constraints, problem.Preferences...)
	}
	var added []requirement.Requirement
	for { // each round rules out its own solution
		if solution, err = c.compile(ctx, t, try, problem, added); err != nil {
			return nil, err
		}
		limits := slices.DeleteFunc(c.undeclaredLimits(ctx, solution), func(limit requirement.Requirement) bool {
			return slices.Contains(problem.Constraints, limit.String())
		})
		if len(limits) == 0 {
			return solution, nil
		}
		added, problem.Constraints = append(added, limits...), append(problem.Constraints, lines(limits)...)
	}
}

func (c *catalog) compile(ctx context.Context, t *target, try attempt, problem uv.Problem, addedLimits []requirement.Requirement) (solution uv.Solution, err error) {
	var asked sync.Map
	err = c.throughGateway(ctx, func(name string) (map[string]*candidate, error) {
		p, err := c.project(ctx, name)
		if err != nil {
			return nil, err
		}
		asked.Store(name, p)
		return c.offer(p, t, slices.Contains(try.shared, name)), nil
	}, func(address string) error {
		problem.Index = address
		solution, err = c.tool.Compile(ctx, problem)
		return err
	})
	if refusal, ok := errors.AsType[*uv.Refusal](err); ok {
		return nil, c.explain(refusal, t, &asked, addedLimits)
	}
	return solution, err
}

// offer holds one file for each release: the one that would be bundled, or else one that uv will
// turn down too, so that its account of a failure tells a missing wheel from a missing release.
func (c *catalog) offer(p *project, t *target, shared bool) map[string]*candidate {
	files := map[string]*candidate{}
	for _, r := range p.releases {
		switch file := p.choose(r, t); {
		case shared && slices.ContainsFunc(c.targets, func(other *target) bool { return p.choose(r, other) == nil }):
		case file == nil:
			miss := slices.MaxFunc(r.files, func(a, b *candidate) int { return t.nearness(a) - t.nearness(b) })
			files[miss.Name] = miss
		case file.isWheel():
			files[file.Name] = file
		default:
			files[pureWheelName(p.name, file.version)] = file
		}
	}
	return files
}

func lines(requirements []requirement.Requirement) []string {
	texts := make([]string, len(requirements))
	for i, r := range requirements {
		texts[i] = r.String()
	}
	return texts
}

// nearness ranks files that do not suit, so that uv names the least that is lacking.
func (t *target) nearness(file *candidate) int {
	fit := t.fit(file.Name)
	return count(file.isWheel()) + count(fit.runsOnArch) + count(fit.glibc != 0)
}
