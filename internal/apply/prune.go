package apply

import (
	"context"
	"maps"
	"slices"

	"ferry/internal/fleet"
	"ferry/internal/helper"
)

// prune removes the releases that are beyond the set number and that no process on any host uses.
// A driver on the edge may ask any worker for its release's Python at any time.
func (r *run) prune(ctx context.Context) error {
	if r.plan.Latest == nil {
		return nil
	}
	kept := r.plan.Kept()
	surplus := except(heldBundles(r.Fleet), kept)
	if len(surplus) == 0 && !r.result.Switched {
		return nil
	}
	inUse, err := bundlesInUse(ctx, r.Fleet, kept)
	if err != nil {
		return err
	}
	kept, surplus = slices.Concat(kept, inUse), except(surplus, inUse)
	if !r.result.Switched {
		if len(surplus) == 0 {
			return nil
		}
		// Another admin may have applied a new bundle since the plan was made.
		if err := r.Lock(ctx); err != nil {
			return err
		}
		if r.survey(ctx); r.changed() {
			return nil
		}
	}
	pruned := make([]bool, len(r.Members))
	err = r.Each(func(i int, m *fleet.Member) (err error) {
		pruned[i], err = helper.Prune.Call(ctx, m.Helper, kept)
		return err
	})
	if slices.Contains(pruned, true) {
		r.result.Pruned = len(surplus)
	}
	return err
}

// heldBundles lists the roots of the bundles that any host holds.
func heldBundles(f *fleet.Fleet) []string {
	held := map[string]bool{}
	for _, m := range f.Members {
		maps.Copy(held, m.Bundles)
	}
	return slices.Collect(maps.Keys(held))
}

// bundlesInUse lists those, besides the kept ones, whose software a process on any host uses.
func bundlesInUse(ctx context.Context, f *fleet.Fleet, kept []string) ([]string, error) {
	roots := make([][]string, len(f.Members))
	err := f.Each(func(i int, m *fleet.Member) (err error) {
		roots[i], err = fleet.Ask(ctx, m, helper.InUse, kept)
		return err
	})
	return slices.Concat(roots...), err
}

func except(roots, spared []string) []string {
	return slices.DeleteFunc(roots, func(root string) bool { return slices.Contains(spared, root) })
}
