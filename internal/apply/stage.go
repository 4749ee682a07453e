package apply

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"ferry/internal/archive"
	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/machine"
	"ferry/internal/plan"
	"ferry/internal/relay"
	"ferry/internal/term"
)

// Lacking names, for each host, a file that it needs and that neither the bundle nor another host has. bundle may be nil.
func Lacking(f *fleet.Fleet, bundle *archive.Bundle, p *plan.Plan) map[string]error {
	lacking := map[string]error{}
	if bundle == nil {
		return lacking
	}
	for _, host := range p.Hosts {
		for _, artifact := range host.Changes().Send {
			if !bundle.Has(artifact.SHA256) && !slices.ContainsFunc(f.Members, func(m *fleet.Member) bool {
				return m.Unreachable == nil && m.Blobs[artifact.SHA256]
			}) {
				lacking[host.Name] = absent(bundle, artifact.File)
				break
			}
		}
	}
	return lacking
}

func absent(bundle *archive.Bundle, file string) error {
	if delta := bundle.Delta; delta != nil {
		return fault.Check("it lacks %s, which no other host has and this delta leaves to its base, %s", file, delta.Base).
			Fix("apply that bundle first, or join the two with 'ferry-install merge BASE DELTA'")
	}
	return fault.Check("it lacks %s, and so does every other host", file).Fix("name the bundle %s %s", bundle.Release.Name, bundle.Release.Version)
}

// stage builds each host's Trees beside whatever runs, and disturbs none of it. The fleet is locked, and
// changes are in its order. into is as in machine.Staging.
func stage(ctx context.Context, f *fleet.Fleet, bundle *archive.Bundle, changes []plan.Changes, into string) error {
	if !slices.ContainsFunc(changes, func(c plan.Changes) bool { return len(c.Trees) > 0 }) {
		return nil
	}
	s := &shipment{Fleet: f, bundle: bundle, peers: make([]relay.Peer, len(f.Members))}
	// A host that has finished goes on serving the others until all have.
	defer func() { _ = f.Each(func(_ int, m *fleet.Member) error { return endStaging(ctx, m) }) }()
	if err := s.takeStock(ctx, changes); err != nil {
		return err
	}
	var total int64
	for _, peer := range s.peers {
		for _, piece := range peer.Missing {
			total += piece.Len()
		}
	}
	if total > 0 {
		f.UI.Stepf("Sending and unpacking %s", term.Bytes(total))
		if err := s.openRelay(ctx); err != nil {
			return err
		}
	}
	s.bar = f.UI.Bar("sending", total)
	sources := relay.Route(s.peers)
	err := f.Each(func(i int, m *fleet.Member) error {
		if len(changes[i].Trees) == 0 {
			return nil
		}
		err := s.supply(ctx, i, machine.Staging{Trees: changes[i].Trees, Sources: sources[i], Into: into})
		if err != nil {
			_ = endStaging(ctx, m) // or its peers would wait for blobs that it will never get
		}
		return err
	})
	s.bar.Close()
	if ctx.Err() != nil {
		s.setbacks = nil // the peers hung up because they were told to
	}
	s.report()
	return err
}

func endStaging(ctx context.Context, m *fleet.Member) error {
	_, err := fleet.Ask(ctx, m, helper.End, false)
	return err
}

// takeStock asks each host what it lacks of its trees' blobs. All hosts expect theirs in one order, as relay.Route requires.
func (s *shipment) takeStock(ctx context.Context, changes []plan.Changes) error {
	rank := map[string]int{}
	s.files = map[string]string{}
	for _, host := range changes {
		for _, tree := range host.Trees {
			for _, artifact := range tree.Artifacts {
				if _, ranked := rank[artifact.SHA256]; !ranked {
					rank[artifact.SHA256], s.files[artifact.SHA256] = len(rank), artifact.File
				}
			}
		}
	}
	return s.Each(func(i int, m *fleet.Member) error {
		if len(changes[i].Trees) == 0 {
			// It only helps out, so its failure is nobody's.
			if _, err := fleet.Ask(ctx, m, helper.Expect, nil); err == nil {
				s.peers[i].Holds = m.Blobs
			}
			return nil
		}
		var tables []archive.ChunkTable
		holds, listed := map[string]bool{}, map[string]bool{}
		maps.Copy(holds, m.Blobs)
		for _, tree := range changes[i].Trees {
			for _, artifact := range tree.Artifacts {
				table, err := s.bundle.Chunks(artifact.SHA256)
				if err != nil {
					return err
				}
				if !listed[table.SHA256] {
					tables, listed[table.SHA256], holds[table.SHA256] = append(tables, table), true, true
				}
			}
		}
		slices.SortFunc(tables, func(a, b archive.ChunkTable) int { return cmp.Compare(rank[a.SHA256], rank[b.SHA256]) })
		missing, err := helper.Expect.Call(ctx, m.Helper, tables)
		for _, piece := range missing {
			delete(holds, piece.SHA256)
		}
		s.peers[i] = relay.Peer{Holds: holds, Missing: missing}
		return err
	})
}
