package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ferry/internal/archive"
	"ferry/internal/drift"
	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/plan"
)

// Drift is how a cluster differs from its signed bundle and its plan.
type Drift struct {
	// Hosts are the reachable ones.
	Hosts []HostDrift `json:"hosts"`
}

// HostDrift is one host's part of Drift.
type HostDrift struct {
	Name string `json:"name"`
	// Files were changed behind Ferry's back.
	Files []drift.Finding `json:"files"`
	// Pending says why the host does not run the planned release, and PendingFiles which configs an apply would change.
	Pending      string   `json:"pending,omitempty"`
	PendingFiles []string `json:"pending_files,omitempty"`
	// Unchecked names the trees that could not be built again, for want of a sound blob.
	Unchecked []string `json:"unchecked,omitempty"`
}

// Deep compares every reachable host with trees that it builds afresh from blobs checked against the bundle.
// It takes the cluster's lock, since it works in the store.
func Deep(ctx context.Context, f *fleet.Fleet, topology *plan.Topology, bundle *archive.Bundle) (*Drift, error) {
	if err := f.Lock(ctx); err != nil {
		return nil, err
	}
	p := Survey(ctx, f, topology, bundle.Root)
	diffs, err := Diffs(ctx, f, p)
	if err != nil {
		return nil, err
	}
	inspections, err := inspect(ctx, f, bundle, p, false)
	if err != nil {
		return nil, err
	}
	result := &Drift{Hosts: []HostDrift{}}
	for _, i := range inspections {
		if i.member.Unreachable != nil {
			continue
		}
		host := HostDrift{Name: i.Name, Files: append([]drift.Finding{}, i.Findings...), Unchecked: i.unchecked}
		if !helper.AtHand(bundle, i.Facts.Arch) {
			host.Unchecked = append(host.Unchecked, "ferry-install, which did the checking")
		}
		if i.pending() {
			host.Pending = whyPending(i.Host, f.Unreachable() != nil)
			for _, diff := range diffs[i.Name] {
				if !diff.NeedsRepair && i.Facts.State != nil {
					host.PendingFiles = append(host.PendingFiles, diff.Path)
				}
			}
		}
		result.Hosts = append(result.Hosts, host)
	}
	return result, nil
}

func whyPending(host *plan.Host, othersSilent bool) string {
	switch state := host.Facts.State; {
	case state == nil:
		return "no release is active"
	case state.Bundle.Root != host.Desired.State.Bundle.Root:
		return fmt.Sprintf("it runs another bundle, %s %s; only the software that the two share was compared", state.Bundle.Name, state.Bundle.Version)
	case othersSilent:
		return "the plan gives it another release, which may be only because a host did not answer"
	}
	return "cluster.toml or the hosts' facts now give it another release"
}

// Err is nil if every host is exactly as planned. A pending change counts too, since
// an intruder could dress up an edit as an older cluster.toml.
func (d *Drift) Err() error {
	var problems []error
	files := 0
	for _, host := range d.Hosts {
		files += len(host.Files)
	}
	if files > 0 {
		problems = append(problems, fault.Check("files that were changed behind Ferry's back: %d", files).
			Fix("find out why, then run 'ferry-install apply --repair', which keeps a copy of what it replaces"))
	}
	if slices.ContainsFunc(d.Hosts, func(host HostDrift) bool { return len(host.Unchecked) > 0 }) {
		problems = append(problems, fault.Check("some software was not compared, because no trusted copy of it is at hand").Fix("name the BUNDLE"))
	}
	if slices.ContainsFunc(d.Hosts, func(host HostDrift) bool { return host.Pending != "" }) {
		problems = append(problems, fault.Check("changes are pending").Fix("read them with 'ferry-install plan', and apply them"))
	}
	return errors.Join(problems...)
}
