package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ferry/internal/archive"
	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/health"
	"ferry/internal/node"
	"ferry/internal/plan"
	"ferry/internal/term"
)

// Remove moves a host's blocks to the others, takes it out of every list, and uninstalls it. Its data stays on
// its disks. The host need not answer. Remove returns what it changed, even with an error.
func Remove(ctx context.Context, f *fleet.Fleet, topology *plan.Topology, bundle *archive.Bundle, name string, options Options) ([]string, error) {
	m, member := f.Find(name), f.Roster()[name]
	options.NoSmoke = true
	switch {
	case member.Removed: // by a command that may not have got to its end
		r := newRun(f, topology, bundle, options)
		err := r.converge(ctx)
		return r.result.Changes(), err
	case m == nil:
		return nil, fault.Input("cluster.toml lists no host %s", name).Fix("correct the name; a host's lines must stay until it has been removed")
	case m.Has(content.RoleMaster):
		return nil, fault.Input("%s is a master, and only workers and edges can be removed", name).Fix("to replace it, give the new machine its address and run 'ferry-install apply'")
	case member.Name == "":
		return nil, errors.Join(fault.Input("no master that answers knows %s", name).Fix("if it was never installed, just delete its lines; else run 'ferry-install apply' first"), f.Unreachable())
	}
	if member.HasBlocks && f.Latest().History.HDFSUpgrade.Pending() {
		if m.Unreachable == nil {
			return nil, fault.Check("HDFS's upgrade is not final, and %s holds blocks that a rollback would need", name).Fix("run 'ferry-install finalize' or 'ferry-install rollback' first")
		}
		f.UI.Warnf("a rollback of HDFS cannot bring back deleted files whose only copies are on %s", name)
	}
	without, err := plan.Arrange(f.Without(name).Cluster, topology.Release)
	if err != nil {
		return nil, fmt.Errorf("without %s: %w", name, err)
	}
	if err := f.Lock(ctx); err != nil {
		return nil, err
	}
	staying := f.Without(name)
	without.Cluster = staying.Cluster
	end := newRun(staying, without, bundle, options)
	if err := end.check(ctx); err != nil {
		return nil, err
	}
	if member.HasBlocks {
		if err := requireCopies(ctx, end, member); err != nil {
			return nil, err
		}
	}
	if err := end.confirm(ctx); err != nil {
		return nil, err
	}
	options.Yes = true

	var changes []string
	if member.HasBlocks {
		if err := drain(ctx, f, topology, bundle, m, member, options); err != nil {
			return nil, err
		}
		changes = append(changes, name+": blocks copied to other workers")
	}
	if m.Unreachable == nil {
		if err := uninstall(ctx, f, m, false); err != nil {
			return changes, m.Blame(err)
		}
		changes = append(changes, name+": uninstalled, data kept")
	}
	end = newRun(staying, without, bundle, options)
	err = end.converge(ctx)
	return append(changes, end.result.Changes()...), err
}

// requireCopies refuses what HDFS would never finish. r plans the cluster without the host.
func requireCopies(ctx context.Context, r *run, leaving node.Member) error {
	hdfs, err := health.RequireHDFS(ctx, r.Fleet)
	if err != nil {
		return err
	}
	active := r.Find(hdfs.Active)
	copies := active.State.Replication
	if planned := planned(r.plan, active); planned.Config["hdfs-site"]["dfs.replication"] != "" {
		copies = planned.Desired.State.Replication
	}
	var others int
	var free int64
	for _, address := range hdfs.Live {
		if address != leaving.Address {
			others, free = others+1, free+hdfs.DataNodes[address].Free
		}
	}
	if others < copies {
		return fault.Check("HDFS keeps %d copies of each block, and without %s the live workers would number %d", copies, leaving.Name, others).
			Fix(`add a worker first; or accept fewer copies with "dfs.replication" = %d under [config.hdfs-site]`, max(1, others))
	}
	if used := hdfs.DataNodes[leaving.Address].Used; used > free {
		return fault.Check("%s holds %s, and the other workers have %s free", leaving.Name, term.Bytes(used), term.Bytes(free)).Fix("add a worker or delete files first")
	}
	return lostBlocks(hdfs, leaving)
}

func lostBlocks(hdfs *health.HDFS, leaving node.Member) error {
	if lost := hdfs.MissingBlocks + hdfs.DataNodes[leaving.Address].OnlyCopies; lost > 0 && !slices.Contains(hdfs.Live, leaving.Address) {
		return fault.Check("%s is down, and %d blocks have no copy on a live worker", leaving.Name, lost).
			Fix("bring it back; or find those files with 'hdfs fsck / -files -blocks -locations', and delete them")
	}
	return nil
}
