package apply

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"

	"ferry/internal/archive"
	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/machine"
	"ferry/internal/node"
	"ferry/internal/plan"
	"ferry/internal/preflight"
)

// inspect compares, and perhaps mends, the hosts of a locked fleet. The result is in the fleet's order.
func inspect(ctx context.Context, f *fleet.Fleet, bundle *archive.Bundle, p *plan.Plan, mend bool) ([]*inspection, error) {
	var all []*inspection
	for _, m := range f.Members {
		all = append(all, &inspection{Host: planned(p, m), member: m, sound: map[string]int64{}})
	}
	f.UI.Stepf("Building the installed software again, to compare it")
	err := f.Each(func(i int, _ *fleet.Member) error { return all[i].takeStock(ctx, p.Cluster.Prefix) })
	if err == nil {
		err = rebuild(ctx, f, bundle, p, all, mend)
	}
	if err != nil {
		// Taking stock has cut damaged blobs back, so the next run might not find them.
		for _, i := range all {
			for _, finding := range i.Findings {
				f.UI.Warnf("%s: %s %q", i.Name, finding.Kind, finding.Path)
			}
		}
		return nil, err
	}
	return all, compare(ctx, f, bundle, p, all, mend)
}

// rebuild has each host build its trees again in the reference folder.
func rebuild(ctx context.Context, f *fleet.Fleet, bundle *archive.Bundle, p *plan.Plan, all []*inspection, mend bool) error {
	obtainable := func(a content.Artifact) bool {
		return bundle.Has(a.SHA256) || slices.ContainsFunc(all, func(i *inspection) bool { return i.sound[a.SHA256] == a.Size })
	}
	rebuilds := make([]plan.Changes, len(all))
	for n, i := range all {
		if i.dropUnobtainable(obtainable); mend && len(i.unchecked) > 0 {
			return i.member.Blame(absent(bundle, "a sound copy of the files of "+i.unchecked[0]))
		}
		rebuilds[n].Trees = i.trees
	}
	if err := requireRoom(p, all); err != nil {
		return err
	}
	if err := stage(ctx, f, bundle, rebuilds, machine.ReferenceFolder); err != nil {
		_ = f.Each(func(_ int, m *fleet.Member) error { return helper.DropReference.Do(ctx, m.Helper, false) })
		return err
	}
	return nil
}

func compare(ctx context.Context, f *fleet.Fleet, bundle *archive.Bundle, p *plan.Plan, all []*inspection, mend bool) error {
	var metadata bytes.Buffer
	if err := bundle.WriteMetadata(&metadata); err != nil {
		return err
	}
	displaced := displacedCommands(p)
	return f.Each(func(n int, m *fleet.Member) error {
		i := all[n]
		if i.bare() {
			return nil
		}
		request := i.request(p, metadata.Bytes())
		request.Mend, request.Outside.Displaced = mend, displaced[m.Name]
		found, err := helper.Inspect.Call(ctx, m.Helper, request)
		i.Findings, i.Kept = append(i.Findings, found.Findings...), found.Kept
		return err
	})
}

// displacedCommands has, by host and path, the commands that would be planned if no other program had their names.
// Without them, overwriting a command would take it out of the plan, and so out of the comparison.
func displacedCommands(p *plan.Plan) map[string]map[string]string {
	var facts []*node.Facts
	for _, host := range p.Hosts {
		unhindered := *host.Facts
		unhindered.Taken = nil
		facts = append(facts, &unhindered)
	}
	displaced := map[string]map[string]string{}
	for n, host := range p.Make(facts, p.Bundle.Root, p.Secret).Hosts {
		displaced[host.Name] = host.Desired.SystemFiles
		maps.DeleteFunc(displaced[host.Name], func(path, _ string) bool { return p.Hosts[n].Desired.SystemFiles[path] != "" })
	}
	return displaced
}

// requireRoom runs the check that an install of the same trees would.
func requireRoom(p *plan.Plan, all []*inspection) error {
	second := *p
	second.Hosts = nil
	for _, i := range all {
		host, facts := *i.Host, *i.Facts
		host.Facts, host.Desired.Trees, facts.Trees = &facts, i.trees, nil
		second.Hosts = append(second.Hosts, &host)
	}
	if failures := preflight.Only(&second, preflight.SpaceRule).Findings(preflight.Fail); len(failures) > 0 {
		return fault.Failed("the comparison needs room for a second copy of the software while it runs:\n%w", errors.Join(failures...))
	}
	return nil
}
