package apply

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"ferry/internal/archive"
	"ferry/internal/drift"
	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/node"
	"ferry/internal/plan"
)

// Repairs has an entry for each host on which something was mended.
type Repairs map[string]HostRepair

// HostRepair says what a repair did on one host.
type HostRepair struct {
	Mended []string `json:"mended"`
	// Kept lists the copies, on that host, of what was replaced or removed.
	Kept []string `json:"kept,omitempty"`
	// Restart names the running daemons that read a mended file.
	Restart []string `json:"restart,omitempty"`
}

// repair mends all that Deep would name in the planned trees and outside them. It restarts nothing.
// The fleet is locked and staged, and p holds the facts from before the staging.
func repair(ctx context.Context, f *fleet.Fleet, bundle *archive.Bundle, p *plan.Plan) (Repairs, error) {
	inspections, err := inspect(ctx, f, bundle, p, true)
	repairs := Repairs{}
	for _, i := range inspections {
		if len(i.Findings) == 0 {
			continue
		}
		done := HostRepair{Kept: i.Kept, Restart: readers(p.Cluster.Prefix, i.Host, i.Findings)}
		for _, finding := range i.Findings {
			done.Mended = append(done.Mended, finding.Path)
		}
		repairs[i.Name] = done
	}
	return repairs, err
}

// readers names the running daemons that may have loaded something that was wrong.
func readers(prefix node.Prefix, host *plan.Host, findings []drift.Finding) (names []string) {
	release := prefix.Tree(host.Desired.State.Release) + "/"
	for _, service := range host.Desired.State.Services {
		// A daemon reads its unit and its own tree, and whatever that tree names.
		mentions := []string{prefix.Tree(service.Tree), prefix.Current() + "/services/" + service.Name}
		for _, tree := range host.Desired.Trees {
			if tree.Name == service.Tree {
				for _, file := range tree.Files {
					mentions = append(mentions, file.Text)
				}
				mentions = slices.AppendSeq(mentions, maps.Values(tree.Links))
			}
		}
		text := strings.Join(mentions, "\n")
		reads := func(finding drift.Finding) bool {
			file := finding.Path
			if extension := path.Ext(file); finding.AccessOnly || extension == ".py" || extension == ".pyc" {
				return false
			}
			if inside, found := strings.CutPrefix(file, release); found {
				return strings.Contains(text, prefix.Current()+"/"+inside)
			}
			if inside, found := strings.CutPrefix(file, prefix.Store()+"/"); found {
				tree, _, _ := strings.Cut(inside, "/")
				return strings.Contains(text, prefix.Tree(tree))
			}
			return file == prefix.Installer() && strings.Contains(text, file) || strings.Contains(file, "/"+node.UnitName("")) ||
				strings.Contains(file, "/"+node.UnitName(service.Name)) && !strings.Contains(file, ".target.wants/")
		}
		if _, running := host.Facts.Running[service.Name]; running && slices.ContainsFunc(findings, reads) {
			names = append(names, service.Name)
		}
	}
	return names
}

func (r *run) repair(ctx context.Context) (err error) {
	if !r.Repair {
		return nil
	}
	r.result.Repairs, err = repair(ctx, r.Fleet, r.bundle, r.plan)
	r.result.Changed = r.result.Changed || len(r.result.Repairs) > 0
	var affected []string
	for _, m := range r.Members {
		names := r.result.Repairs[m.Name].Restart
		for _, name := range names {
			m.Running[name] = node.Outdated
			affected = append(affected, m.Name+": "+name)
		}
		if len(names) > 0 { // so that a later apply still restarts them if this one stops here
			err = errors.Join(err, m.Blame(helper.Outdate.Do(context.WithoutCancel(ctx), m.Helper, names)))
		}
	}
	if err != nil || len(affected) == 0 || r.NoStart {
		return err
	}
	return r.ask("The files are mended. These daemons may have loaded the wrong ones, and restart in turn", affected,
		fault.Input("the files are mended, but the restart was not confirmed").Fix("run 'ferry-install apply --yes'"))
}
