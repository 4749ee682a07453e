package apply

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/node"
)

// PreviousRelease names the bundle that a rollback goes to.
func PreviousRelease(f *fleet.Fleet) (node.BundleID, error) {
	latest := f.Latest()
	if staysPut(f, latest.History) {
		return latest.Bundle, nil
	}
	if earlier := latest.History.Earlier; len(earlier) > 0 {
		return earlier[len(earlier)-1], nil
	}
	return node.BundleID{}, fault.Failed("the cluster had no release before %s", latest.Bundle).Fix("to undo a change of settings, restore cluster.toml and run 'ferry-install apply'")
}

// RestoreOverrides gives the cluster's hosts the [config] tables with which they last ran a bundle, and reports
// whether those differ from cluster.toml's. A host that has joined since takes those of one with the same roles.
// A stored override that cluster.toml could not contain is not restored.
func RestoreOverrides(ctx context.Context, f *fleet.Fleet, bundle node.BundleID) (differs bool, err error) {
	records := make([]node.Release, len(f.Members))
	if err := f.Each(func(i int, m *fleet.Member) (err error) {
		records[i], err = fleet.Ask(ctx, m, helper.Release, bundle.Root)
		return err
	}); err != nil {
		return false, errors.Join(err, ctx.Err())
	}
	byRoles := map[string]node.Release{}
	for i, m := range slices.Backward(f.Members) {
		if records[i].Trees != nil {
			byRoles[strings.Join(m.Roles, ",")] = records[i]
		}
	}
	var conflicts []string
	hasHadoop := f.Latest().Has(content.KindHadoop)
	for i, m := range f.Members {
		record := records[i]
		if record.Trees == nil {
			record = byRoles[strings.Join(m.Roles, ",")]
		}
		if record.Trees != nil {
			earlier, replaced := f.Cluster.ReplaceConflicts(record.Overrides, m.Config, hasHadoop)
			conflicts = append(conflicts, replaced...)
			differs = differs || !maps.EqualFunc(earlier, m.Config, maps.Equal)
			m.Config = earlier
		}
	}
	slices.Sort(conflicts)
	for _, conflict := range slices.Compact(conflicts) {
		f.UI.Warnf("a setting of %s is not restored: %s", bundle, conflict)
	}
	return differs, nil
}
