package plan

import (
	"slices"
	"strings"

	"ferry/hosts"
	"ferry/internal/content"
	"ferry/internal/node"
)

// Questions says what the planner needs to know of a host.
func (t *Topology) Questions(host *hosts.Host) node.Questions {
	questions := node.Questions{
		Accounts:    t.accounts(),
		Directories: ManagedDirectories(t.Cluster, host),
		Folders:     append([]string{string(t.Cluster.Prefix), t.Cluster.LogDir}, host.DataRoots...),
	}
	for _, folder := range t.folders(host) {
		questions.Folders = append(questions.Folders, folder.Path)
	}
	if t.isEdge(host) && questions.Accounts.UsersGroup != "" {
		for _, user := range t.Cluster.Users {
			questions.Users = append(questions.Users, user.Name)
		}
	}
	from := slices.Index(t.Cluster.Hosts, host)
	for i, other := range t.Cluster.Hosts {
		names := &questions.LocalNames
		if t.Watches(from, i) || t.knowsWorkersByName() {
			names = &questions.Names
		}
		*names = append(*names, slices.DeleteFunc(slices.Compact([]string{other.Name, other.Address}), isIP)...)
	}
	for _, component := range t.Components(host) {
		for _, library := range component.Libraries {
			questions.Libraries = append(questions.Libraries, library.Soname)
		}
		if component.Kind == content.KindPython && component.Source == content.SourceSystem {
			questions.Python = minorVersion(component.Version)
		}
	}
	slices.Sort(questions.Libraries)
	questions.Libraries = slices.Compact(questions.Libraries)
	return questions
}

// workerNeighbours is how many other workers each worker watches, which keeps the checks linear.
const workerNeighbours = 8

// Watches reports whether one host, by its index, tries another's ports and asks DNS for its name.
// Workers do so for a few of their neighbours, and all other pairs of hosts in full.
func (t *Topology) Watches(from, to int) bool {
	all := t.Cluster.Hosts
	return !isOnlyWorker(all[from]) || !isOnlyWorker(all[to]) || (to-from+len(all))%len(all) <= workerNeighbours
}

func isOnlyWorker(host *hosts.Host) bool {
	return slices.Equal(host.Roles, []string{content.RoleWorker})
}

// minorVersion cuts "3.11.9" to "3.11".
func minorVersion(version string) string {
	parts := strings.Split(version, ".")
	return strings.Join(parts[:min(2, len(parts))], ".")
}
