package apply

import (
	"context"
	"errors"
	"slices"

	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/machine"
	"ferry/internal/plan"
)

// Uninstall removes Ferry from every host that answers, and with purge its data and logs too.
// It returns what it changed, even with an error.
func Uninstall(ctx context.Context, f *fleet.Fleet, purge, yes bool) ([]string, error) {
	if latest := f.Latest(); !purge && latest != nil && latest.History.HDFSUpgrade.Pending() {
		return nil, fault.Check("HDFS is between two versions, and no later install could open its data").Fix("run 'ferry-install finalize' or 'ferry-install rollback' first")
	}
	if err := f.Each(func(_ int, m *fleet.Member) error { return f.Cluster.Prefix.RequireUsable(m.ForeignEntries) }); err != nil {
		return nil, err
	}
	if !yes && !purge { // naming the cluster is the stronger consent
		if err := Confirm(f.UI, "This stops cluster "+f.Cluster.Name+" and removes its software. Data and logs stay.", unconfirmed("that")); err != nil {
			return nil, err
		}
	}
	// The lock would create the prefix. Without one, only the data and logs of a reinstalled host can remain.
	if slices.ContainsFunc(f.Members, func(m *fleet.Member) bool { return m.OwnsPrefix }) {
		if err := f.Lock(ctx); err != nil {
			return nil, err
		}
		if err := Stop(ctx, f); err != nil {
			return nil, err
		}
	}
	outcome := ": uninstalled, data kept"
	if purge {
		outcome = ": uninstalled, data and logs deleted"
	}
	done := make([]bool, len(f.Members))
	err := f.Each(func(i int, m *fleet.Member) error {
		err := uninstall(ctx, f, m, purge)
		done[i] = err == nil
		return err
	})
	var changes []string
	for i, m := range f.Members {
		if done[i] && m.OwnsPrefix {
			changes = append(changes, m.Name+outcome)
		} else if done[i] {
			f.UI.Warnf("%s: nothing is installed under %s", m.Name, f.Cluster.Prefix)
		}
	}
	return changes, errors.Join(err, f.Unreachable())
}

func uninstall(ctx context.Context, f *fleet.Fleet, m *fleet.Member, purge bool) error {
	retained, err := helper.Uninstall.Call(ctx, m.Helper, machine.Removal{Directories: plan.ManagedDirectories(f.Cluster, m.Host), Purge: purge})
	for _, path := range retained {
		f.UI.Warnf("%s: %s was not deleted: it is behind a symbolic link, or has files that Ferry cannot identify as its own", m.Name, path)
	}
	return err
}
