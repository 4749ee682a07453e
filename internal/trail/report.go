package trail

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ferry/internal/fault"
	"ferry/internal/fleet"
)

// Report is a cluster's trail, checked against every host that answers.
type Report struct {
	Cluster string `json:"cluster"`
	// Intact says that the whole log was read and shows no problem.
	Intact bool `json:"intact"`
	// Entries is the number of the log's last entry, and Head its digest.
	Entries  int      `json:"entries"`
	Head     string   `json:"head"`
	Commands []Listed `json:"commands"`
	Problems []string `json:"problems"`
	// Notes are what an auditor should know, but is no sign of tampering.
	Notes []string `json:"notes"`
	// Keepers hold a copy of the log, and Witnesses a head that agrees with it.
	Keepers   []string `json:"keepers"`
	Witnesses []string `json:"witnesses"`
}

// Listed is a command's start and end, taken together.
type Listed struct {
	// Entries are their numbers in the log. An entry that is waiting has none.
	Entries []int `json:"entries"`
	Command
	WaitedOn []string `json:"waited_on,omitempty"`
}

// Read changes nothing. It returns a report with its error, unless there is no trail to report on.
func Read(ctx context.Context, f *fleet.Fleet) (*Report, error) {
	v := look(ctx, f)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return v.report()
}

func (v *view) report() (*Report, error) {
	if len(v.where((*holder).blank)) == len(v.holders) {
		if len(v.absent) > 0 {
			return nil, blame(v.absent)
		}
		return nil, fault.Failed("no host has an audit trail of cluster %s", v.cluster).Fix("check the cluster's name and prefix; the first 'ferry-install apply BUNDLE' begins one")
	}
	best := v.best()
	entries := append(v.surviving(best), v.waiting(best)...)
	r := &Report{
		Cluster: v.cluster, Entries: best.last().Number, Head: best.last().digest, Problems: append([]string{}, v.findings(best)...),
		Commands: list(entries, len(v.where(func(h *holder) bool { return h.trail.Locked })) > 0),
		Notes:    []string{}, Keepers: []string{}, Witnesses: []string{},
	}
	var incomplete error
	for _, e := range entries {
		for _, found := range e.Found {
			if !slices.Contains(r.Problems, found) {
				r.Problems = append(r.Problems, fmt.Sprintf("%s (found on %s)", found, e.Started.Format("2006-01-02 15:04:05 UTC")))
			}
		}
		if e.Format > Format {
			incomplete = fault.Failed("entry %d was written by a newer Ferry", e.Number).Fix("use that release's installer")
		}
	}
	if furthest := v.furthest(); v.outOfReach(furthest, best) {
		incomplete = fault.Failed("the log goes on to entry %d on %s, which could not be read", furthest.Number, strings.Join(furthest.Keepers, " and ")).
			Fix("bring that host back, and run the command again")
	}
	r.describeHosts(v, best)
	if len(r.Problems) > 0 {
		return r, errors.Join(fault.Check("the audit trail was tampered with or damaged:\n  %s", strings.Join(r.Problems, "\n  ")).
			Fix("keep the evidence with 'ferry-install support', and compare it with the site's own copy of the log"), incomplete)
	}
	r.Intact = incomplete == nil
	return r, incomplete
}

// surviving returns the best log's entries in order, with its gaps filled from the other copies.
func (v *view) surviving(best *chain) []entry {
	byNumber := map[int]entry{}
	for _, h := range append(slices.Clone(v.holders), &holder{log: best}) {
		for _, l := range h.log.links {
			byNumber[l.Number] = l.entry
		}
	}
	return slices.SortedFunc(maps.Values(byNumber), func(a, b entry) int { return a.Number - b.Number })
}

func (r *Report) describeHosts(v *view, best *chain) {
	note := func(what string, test func(*holder) bool) {
		if names := namesOf(v.where(test)); len(names) > 0 {
			r.Notes = append(r.Notes, fewOf(names)+": "+what)
		}
	}
	agrees := func(h *holder) bool { return h.head != nil && best.digests[h.head.SHA256] }
	r.Keepers, r.Witnesses = namesOf(v.where(func(h *holder) bool { return len(h.log.links) > 0 })), namesOf(v.where(agrees))
	note("holds nothing of the trail, as a new or rebuilt host would", (*holder).blank)
	note("has missed the newest entries, and catches up at the next change", func(h *holder) bool {
		return agrees(h) && (h.head.Number < r.Entries || h.keeps && h.log.last().Number < r.Entries)
	})
	note("the log's last line is cut short, as after a crash; the next change drops it", func(h *holder) bool { return h.log.whole < h.log.size })
	if waiting := len(v.waiting(best)); waiting > 0 {
		note(fmt.Sprintf("holds entries that no log could take (%d in all); the next change that reaches one chains them", waiting),
			func(h *holder) bool { return len(h.trail.Waiting) > 0 })
	}
	for _, name := range slices.Sorted(maps.Keys(v.absent)) {
		r.Notes = append(r.Notes, fmt.Sprintf("%s was not checked: %v", name, v.absent[name]))
	}
}

func namesOf(holders []*holder) []string {
	names := []string{}
	for _, h := range holders {
		names = append(names, h.Name)
	}
	return names
}

// list joins starts with their ends. While the cluster is locked, the last start belongs to the lock's holder.
func list(entries []entry, locked bool) []Listed {
	listed, places, lastStart := []Listed{}, map[string]int{}, ""
	for _, e := range entries {
		place, known := places[e.ID]
		if !known {
			place, places[e.ID], listed = len(listed), len(listed), append(listed, Listed{Entries: []int{}})
		}
		l := &listed[place]
		if e.Outcome == Started {
			lastStart = e.ID
		}
		if !known || e.Outcome != Started {
			l.Command = e.Command
		}
		if e.Number > 0 {
			l.Entries = append(l.Entries, e.Number)
		}
		if e.WaitedOn != nil {
			l.WaitedOn = e.WaitedOn
		}
	}
	for i := range listed {
		if l := &listed[i]; l.Outcome == Started && locked && l.ID == lastStart {
			l.Outcome = Running
		} else if l.Outcome == Started {
			l.Outcome = Unfinished
		}
	}
	return listed
}
