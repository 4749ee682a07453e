package apply

import (
	"context"
	"slices"

	"ferry/hosts"
	"ferry/internal/archive"
	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/health"
	"ferry/internal/node"
	"ferry/internal/plan"
)

// RemoveAndPurge is Remove, followed by the deletion of the host's data and logs. The host may have been
// removed earlier. configured is the cluster as cluster.toml lists it, with the removed hosts that f omits.
func RemoveAndPurge(ctx context.Context, f *fleet.Fleet, topology *plan.Topology, bundle *archive.Bundle, configured *hosts.Cluster, name string, options Options) (changes []string, err error) {
	alone := configured.Without(func(host *hosts.Host) bool { return host.Name != name })
	target := &fleet.Fleet{Cluster: alone, UI: f.UI, Members: []*fleet.Member{f.Find(name)}}
	if len(alone.Hosts) == 0 {
		return nil, fault.Input("cluster.toml lists no host %s", name).Fix("correct the name, or add the host's entry again")
	}
	if target.Members[0] == nil {
		target = fleet.Connect(ctx, alone, bundle, f.UI)
		defer target.Close()
	}
	host := target.Members[0]
	if host.Unreachable != nil {
		return nil, fault.Failed("cannot delete the data of unreachable host %s: %w", name, host.Unreachable).Fix("remove it without --purge-data, and repeat with that flag when it is reachable")
	}
	if err := target.RequireOwn(); err != nil {
		return nil, err
	}
	if err := configured.Prefix.RequireUsable(host.ForeignEntries); err != nil {
		return nil, host.Blame(err)
	}
	if !options.Yes {
		if err := Confirm(f.UI, "This removes "+name+" from the cluster and deletes its HDFS blocks and logs.", unconfirmed("the deletion")); err != nil {
			return nil, err
		}
	}
	// The masters forget a removed host once cluster.toml no longer lists it.
	roster := f.Roster()
	if isForgotten := len(roster) > 0 && roster[name].Name == "" && host.State == nil; !isForgotten || host.Has(content.RoleMaster) {
		if changes, err = Remove(ctx, f, topology, bundle, name, options); err != nil {
			return changes, err
		}
	}
	if err := f.Lock(ctx); err != nil {
		return changes, err
	}
	if err := requireBlocksElsewhere(ctx, f.Without(name), name); err != nil {
		return changes, err
	}
	if !slices.Contains(f.Members, host) {
		if err := target.Lock(ctx); err != nil {
			return changes, err
		}
	}
	if err := uninstall(ctx, f, host, true); err != nil {
		return changes, host.Blame(err)
	}
	return append(changes, name+": data and logs deleted"), nil
}

// requireBlocksElsewhere fails if the removed host may have the last replica of a block.
func requireBlocksElsewhere(ctx context.Context, f *fleet.Fleet, removed string) error {
	if len(f.Hosting(node.NameNode)) == 0 {
		return nil
	}
	hdfs, err := health.RequireHDFS(ctx, f)
	if err != nil {
		return err
	}
	return requireNoMissingBlocks(hdfs, removed)
}

func requireNoMissingBlocks(hdfs *health.HDFS, removed string) error {
	if hdfs.SafeMode { // a NameNode that starts with blocks missing stays in safe mode, and counts none
		return fault.Check("HDFS is in safe mode, where it does not count missing blocks, so the data of host %s was not deleted", removed).
			Fix("run 'ferry-install status', and repeat the command when the cluster is healthy")
	}
	if hdfs.MissingBlocks > 0 {
		return fault.Check("%d HDFS blocks have no live replica, and host %s may have the last one, so its data was not deleted", hdfs.MissingBlocks, removed).
			Fix("start the missing workers, or add the host back; 'hdfs fsck /' names the files")
	}
	return nil
}
