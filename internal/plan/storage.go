package plan

import (
	"maps"
	"slices"
	"strings"

	"ferry/internal/fault"
	"ferry/internal/node"
)

// Storage says what HDFS needs before its NameNodes start. Hosts are named.
type Storage struct {
	// Format is set only when every name and data folder of the cluster is empty.
	Format string
	// ShareEdits has a namespace that the new, empty journal must take over.
	ShareEdits string
	// Bootstrap has no namespace yet, and copies the other master's.
	Bootstrap string
	// Force lets those two overwrite the husk that an interrupted attempt left.
	Force bool
	// BlankJournals maps the hosts that join a journal in use to their folders. JournalVersion identifies that journal.
	BlankJournals  map[string]string
	JournalVersion string
}

// Storage decides whether to format, and refuses whatever could orphan or mix data.
func (p *Plan) Storage() (Storage, error) {
	var (
		used             []string
		clusters         = map[string]string{}
		formatted, blank []string
		blankJournals    = map[string]string{}
		storage          Storage
	)
	anyNamespace := slices.ContainsFunc(p.Hosts, func(host *Host) bool {
		return slices.ContainsFunc(host.Desired.State.Storage, func(folder string) bool {
			return strings.HasSuffix(folder, nameFolder) && host.Facts.Folders[folder].ClusterID != "" && !host.Facts.Folders[folder].Husk
		})
	})
	for _, host := range p.Hosts {
		hasNamespace := false
		for _, folder := range host.Desired.State.Storage {
			facts := host.Facts.Folders[folder]
			if facts.Husk && (strings.HasSuffix(folder, nameFolder) || strings.HasSuffix(folder, journalFolder) && !anyNamespace) {
				facts, storage.Force = node.FolderFacts{}, true
			}
			if isJournal := strings.HasSuffix(folder, journalFolder); isJournal && facts.ClusterID != "" {
				storage.JournalVersion = facts.Version
			} else if isJournal {
				blankJournals[host.Name] = folder
			}
			if !facts.Exists || facts.Empty {
				continue
			}
			place := host.Name + ":" + folder
			used = append(used, place)
			if facts.ClusterID != "" {
				clusters[facts.ClusterID] = place
				hasNamespace = hasNamespace || strings.HasSuffix(folder, nameFolder)
			}
		}
		if hasNamespace {
			formatted = append(formatted, host.Name)
		} else if host.Desired.State.Service(node.NameNode) != nil {
			blank = append(blank, host.Name)
		}
	}

	switch {
	case len(clusters) > 1:
		var places []string
		for _, id := range slices.Sorted(maps.Keys(clusters)) {
			places = append(places, clusters[id]+" ("+id+")")
		}
		return storage, fault.Check("these folders hold data of different HDFS clusters: %s", strings.Join(places, ", ")).
			Fix("move the other cluster's folder aside, or change that host's data_dirs; Ferry deletes no data")
	case len(formatted) == 0 && len(used) > 0:
		return storage, fault.Check("no master has an HDFS namespace, but there is data in %s; formatting would orphan it", strings.Join(used[:min(len(used), 5)], ", ")).
			Fix("mount or restore the master's name folder; to start afresh, move those folders aside")
	case len(formatted) == 0 && len(blank) > 0 && len(p.Absent()) > 0:
		return storage, fault.Check("no master has an HDFS namespace, and %s, which may hold its data, does not answer", p.Absent()[0]).
			Fix("mount or restore the master's name folder, or bring that host back")
	case len(formatted) == 0 && len(blank) > 0:
		storage.Format, blank = blank[0], blank[1:]
	case storage.JournalVersion != "":
		storage.BlankJournals = blankJournals
	case len(blankJournals) > 0 && len(formatted) == 1:
		storage.ShareEdits = formatted[0]
	}
	if len(blank) > 0 {
		storage.Bootstrap = blank[0]
	}
	return storage, nil
}

// StorageProblems refuses to drop a folder that still holds blocks, a namespace, a journal or the catalog.
func (h *Host) StorageProblems() []error {
	if h.Facts.State == nil {
		return nil
	}
	var problems []error
	for _, folder := range h.Facts.State.Storage {
		facts := h.Facts.Folders[folder]
		if facts.Exists && !facts.Empty && !slices.Contains(h.Desired.State.Storage, folder) && !strings.HasSuffix(folder, checkpointFolder) {
			problems = append(problems, fault.Check("%s holds HDFS data that the new settings would no longer use", folder).
				Fix("restore the host's roles and data_dirs and the bundle's [hadoop]; or, once that data is safe elsewhere, move the folder aside"))
		}
	}
	if err := h.catalogProblem(); err != nil {
		problems = append(problems, err)
	}
	return problems
}
