// Package apply is the one path by which a cluster changes: facts, then a plan, then the plan carried out.
package apply

import (
	"context"
	"slices"

	"ferry/internal/archive"
	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/machine"
	"ferry/internal/node"
	"ferry/internal/plan"
	"ferry/internal/preflight"
)

// Survey gives a plan to look at, never to carry out: a new cluster's has a fixed stand-in for its secret, so that two agree.
func Survey(ctx context.Context, f *fleet.Fleet, topology *plan.Topology, root string) *plan.Plan {
	return topology.Make(gather(ctx, f, topology), root, "SECRET-THAT-APPLY-WILL-MAKE")
}

// gather marks a host that does not answer as unreachable. It has empty facts, like one that the fleet leaves out.
func gather(ctx context.Context, f *fleet.Fleet, topology *plan.Topology) []*node.Facts {
	facts := make([]*node.Facts, len(topology.Cluster.Hosts))
	for i := range facts {
		facts[i] = new(node.Facts)
	}
	_ = f.Each(func(_ int, m *fleet.Member) error {
		found, err := m.Gather(ctx, topology.Questions(m.Host))
		if m.Unreachable, m.Installed = err, (node.Installed{}); err == nil {
			facts[slices.Index(topology.Cluster.Hosts, m.Host)], m.Installed = found, found.Installed
		}
		return nil
	})
	return facts
}

// Check runs the preflight checks. With probe, hosts also try each other's ports,
// listening in their daemons' place where those do not run.
func Check(ctx context.Context, f *fleet.Fleet, bundle *archive.Bundle, p *plan.Plan, probe bool) (preflight.Report, error) {
	network := preflight.Network{Unreachable: map[string]error{}, Blocked: map[string]map[string]string{}, Lacking: Lacking(f, bundle, p)}
	for _, m := range f.Members {
		if m.Unreachable != nil {
			network.Unreachable[m.Name] = m.Unreachable
		}
	}
	if probe && len(f.Members) > 1 {
		blocked, err := probePorts(ctx, f, p)
		if err != nil {
			return preflight.Report{}, err
		}
		for i, m := range f.Members {
			network.Blocked[m.Name] = blocked[i]
		}
	}
	return preflight.Run(p, network), ctx.Err()
}

func probePorts(ctx context.Context, f *fleet.Fleet, p *plan.Plan) ([]map[string]string, error) {
	if err := f.Each(func(i int, m *fleet.Member) error {
		listening := machine.Listening{Address: p.Hosts[i].Desired.State.Address}
		for _, port := range p.Hosts[i].Ports {
			listening.Ports = append(listening.Ports, port.First)
		}
		return helper.Listen.Do(ctx, m.Helper, listening)
	}); err != nil {
		return nil, err
	}
	blocked := make([]map[string]string, len(f.Members))
	if err := f.Each(func(i int, m *fleet.Member) (err error) {
		if p.Hosts[i].AddressProblem == nil {
			blocked[i], err = helper.Unreachable.Call(ctx, m.Helper, preflight.Probes(p, i))
		}
		return err
	}); err != nil {
		return nil, err
	}
	return blocked, f.Each(func(_ int, m *fleet.Member) error { return helper.Listen.Do(ctx, m.Helper, machine.Listening{}) })
}
