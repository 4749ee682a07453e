package apply

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"ferry/internal/drift"
	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/node"
	"ferry/internal/plan"
	"ferry/internal/redact"
)

// FileDiff is how one generated file changes.
type FileDiff struct {
	// Path is as in Render, or absolute for a file outside the prefix.
	Path string `json:"path"`
	// Change is FileAdded, FileRemoved or FileChanged.
	Change string `json:"change"`
	// Diff is a unified diff with secrets masked. Only a changed file has one.
	Diff string `json:"diff,omitempty"`
	// NeedsRepair marks an edit on the host that an apply leaves alone unless it repairs.
	NeedsRepair bool `json:"needs_repair,omitempty"`
}

// The ways in which a file changes.
const (
	FileAdded   = string(drift.Added)
	FileChanged = string(drift.Changed)
	FileRemoved = "removed"
)

// Diffs compares the configs and units that each reachable host really has with those that it would get.
// Hosts with no difference are left out.
func Diffs(ctx context.Context, f *fleet.Fleet, p *plan.Plan) (map[string][]FileDiff, error) {
	found, secrets := make([][]FileDiff, len(f.Members)), f.Secrets(p.Secret)
	err := f.Each(func(i int, m *fleet.Member) error {
		host := planned(p, m)
		inUse := configTrees(host.Facts.State)
		held, err := fleet.Ask(ctx, m, helper.ReadConfigs, slices.Collect(maps.Values(inUse)))
		found[i] = diffHost(host, held, secrets...)
		return err
	})
	diffs := map[string][]FileDiff{}
	for i, m := range f.Members {
		if len(found[i]) > 0 {
			diffs[m.Name] = found[i]
		}
	}
	return diffs, err
}

// planned finds a member's part of a plan, which may have more hosts than the fleet.
func planned(p *plan.Plan, m *fleet.Member) *plan.Host {
	return p.Hosts[slices.IndexFunc(p.Hosts, func(host *plan.Host) bool { return host.Name == m.Name })]
}

// configTrees maps the places under which generated trees are shown to their names.
func configTrees(state *node.State) map[string]string {
	if state == nil {
		return nil
	}
	trees := map[string]string{"": state.Release}
	for _, service := range state.Services {
		trees["services/"+service.Name] = service.Tree
	}
	return trees
}

// diffHost takes the text of the trees in use, by tree and path.
func diffHost(host *plan.Host, held map[string]map[string]string, secrets ...string) (diffs []FileDiff) {
	inUse, next := configTrees(host.Facts.State), configTrees(&host.Desired.State)
	wanted := map[string]map[string]string{}
	for _, tree := range host.Desired.Trees {
		wanted[tree.Name] = map[string]string{}
		for _, file := range tree.Files {
			wanted[tree.Name][file.Path] = file.Text
		}
	}
	// A generated tree is renamed by any change in it, which says nothing.
	var names []string
	for _, name := range slices.Concat(slices.Collect(maps.Values(inUse)), slices.Collect(maps.Values(next))) {
		names = append(names, name, name[:strings.LastIndexByte(name, '-')+1]+"*")
	}
	unnamed := strings.NewReplacer(names...)

	compare := func(place string, before, after map[string]string, stays bool) {
		for _, name := range keysOfBoth(before, after) {
			old, had := before[name]
			text, has := after[name]
			diff := FileDiff{Path: path.Join(place, name), Change: FileChanged, NeedsRepair: stays}
			switch {
			case isBookkeeping(place, name):
				continue
			case !had:
				diff.Change = FileAdded
			case !has:
				diff.Change = FileRemoved
			default:
				old, text = redact.Pair(name, unnamed.Replace(old), unnamed.Replace(text), secrets...)
				if diff.Diff = udiff.Unified("a/"+strings.TrimPrefix(diff.Path, "/"), "b/"+strings.TrimPrefix(diff.Path, "/"), old, text); diff.Diff == "" {
					continue
				}
			}
			diffs = append(diffs, diff)
		}
	}
	for _, place := range keysOfBoth(inUse, next) {
		compare(place, held[inUse[place]], wanted[next[place]], inUse[place] == next[place] && host.Facts.Trees[next[place]])
	}
	compare("", host.Facts.SystemFiles, host.Desired.SystemFiles, false)
	return diffs
}

// isBookkeeping picks out the files that only repeat what the plan shows elsewhere.
func isBookkeeping(place, name string) bool {
	if place == "" {
		return name == "state.json" || path.Dir(name) == "services"
	}
	return name == node.UnitName(path.Base(place))
}

func keysOfBoth(a, b map[string]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}
