package plan

import (
	"maps"
	"slices"

	"ferry/internal/content"
	"ferry/internal/node"
)

// Changes is the difference between a host's facts and its desired state.
type Changes struct {
	// Prepare says that an account or a folder is missing.
	Prepare bool
	// Trees are those that the store lacks.
	Trees []node.Tree
	// Send lists the files of those trees that the host does not hold.
	Send []content.Artifact
	// Activate says that the state, the units or the current release differ.
	Activate bool
	// Start, Restart and Stop name services. StopFirst are those of Restart that must not run while hosts switch.
	Start, Restart, Stop, StopFirst []string
	// Join and Leave name users, for the users' group.
	Join, Leave []string
	// Reread says that running daemons must read their lists of hosts and groups again.
	Reread bool
}

// None reports whether the host is already as it should be.
func (c Changes) None() bool {
	return !c.Prepare && !c.Activate && !c.Reread && len(c.Trees)+len(c.Start)+len(c.Restart)+len(c.Stop) == 0
}

// SendBytes is the size of Send.
func (c Changes) SendBytes() (total int64) {
	for _, artifact := range c.Send {
		total += artifact.Size
	}
	return total
}

// Changes compares the host's facts with its desired state.
func (h *Host) Changes() Changes {
	if h.Absent {
		return Changes{}
	}
	facts, want := h.Facts, &h.Desired
	changes := Changes{
		Prepare: len(facts.MissingAccounts) > 0 ||
			slices.ContainsFunc(want.Folders, func(folder node.Folder) bool { return !facts.Folders[folder.Path].Exists }),
		Activate: facts.State == nil || facts.State.Release != want.State.Release || facts.Current != want.State.Release ||
			!maps.Equal(facts.SystemFiles, want.SystemFiles),
		StopFirst: h.stopFirst,
		Reread:    facts.Running[node.NameNode] != "" && facts.ListsRead != want.State.Lists,
	}
	changes.Join, changes.Leave = h.userChanges()
	changes.Prepare = changes.Prepare || len(changes.Join)+len(changes.Leave) > 0
	listed := map[string]bool{}
	for _, tree := range want.Trees {
		if facts.Trees[tree.Name] {
			continue
		}
		changes.Trees = append(changes.Trees, tree)
		for _, artifact := range tree.Artifacts {
			if !facts.Blobs[artifact.SHA256] && !listed[artifact.SHA256] {
				listed[artifact.SHA256] = true
				changes.Send = append(changes.Send, artifact)
			}
		}
	}
	for _, service := range want.State.Services {
		if tree, running := facts.Running[service.Name]; !running {
			changes.Start = append(changes.Start, service.Name)
		} else if tree != service.Tree || slices.Contains(h.stopFirst, service.Name) {
			changes.Restart = append(changes.Restart, service.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(facts.Running)) {
		if want.State.Service(name) == nil {
			changes.Stop = append(changes.Stop, name)
		}
	}
	return changes
}

// Digest identifies all that the plan wants, on every host.
func (p *Plan) Digest() string {
	var releases []string
	for _, host := range p.Hosts {
		releases = append(releases, host.Desired.State.Release)
	}
	return digestOf(releases, digestSecret(p.DigestSecret).hashSmokeJobs(p.Cluster.Smoke))
}
