package apply

import (
	"bytes"
	"context"
	"slices"

	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/machine"
	"ferry/internal/node"
	"ferry/internal/plan"
)

// activate begins only when every host has all of its trees. Masters switch last,
// so that what they remember of the others is true, and no NameNode rolls back before its DataNodes can.
func (r *run) activate(ctx context.Context) error {
	if !r.changed() {
		return nil
	}
	var metadata bytes.Buffer
	if err := r.bundle.WriteMetadata(&metadata); err != nil {
		return err
	}
	if err := keepEdits(ctx, r.Fleet, r.plan); err != nil {
		return err
	}
	r.result.Switched = true
	if err := stopWaves(ctx, r.Fleet, func(i int, name string) bool {
		return slices.Contains(r.changes[i].Stop, name) || slices.Contains(r.changes[i].StopFirst, name)
	}); err != nil {
		return err
	}
	for _, masters := range []bool{false, true} {
		if err := r.Each(func(i int, m *fleet.Member) error {
			host := r.plan.Hosts[i]
			if !r.changes[i].Activate || (host.Desired.State.Members != nil) != masters {
				return nil
			}
			m.State = &host.Desired.State
			return helper.Activate.Do(ctx, m.Helper, machine.Activation{
				State: host.Desired.State, SystemFiles: host.Desired.SystemFiles, Secret: r.plan.Secret, DigestSecret: r.plan.DigestSecret,
				Metadata: metadata.Bytes(), Record: recordOf(host),
			})
		}); err != nil {
			return err
		}
	}
	return nil
}

func recordOf(host *plan.Host) node.Release {
	record := node.Release{Overrides: host.Config}
	for _, tree := range host.Desired.Trees {
		record.Trees = append(record.Trees, tree.Name)
		for _, artifact := range tree.Artifacts {
			record.Blobs = append(record.Blobs, artifact.SHA256)
		}
	}
	return record
}

// keepEdits copies each hand-edited config or unit that the plan replaces, and says so. It also records
// what the plan writes, by which a later run knows an edit. The fleet is locked and staged, and not yet activated.
func keepEdits(ctx context.Context, f *fleet.Fleet, p *plan.Plan) error {
	return f.Each(func(_ int, m *fleet.Member) error {
		host := planned(p, m)
		if !host.Changes().Activate {
			return nil
		}
		copies, err := helper.KeepEdits.Call(ctx, m.Helper, host.Desired)
		for _, path := range copies {
			f.UI.Warnf("%s: a file that was edited by hand is being replaced; its copy is %s", m.Name, path)
		}
		return err
	})
}
