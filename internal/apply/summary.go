package apply

import (
	"strings"

	"ferry/internal/plan"
	"ferry/internal/term"
)

// HostChanges is what an apply does to one host, for people and for --json.
type HostChanges struct {
	Name      string   `json:"name"`
	Changed   bool     `json:"changed"`
	SendFiles int      `json:"send_files"`
	SendBytes int64    `json:"send_bytes"`
	Trees     []string `json:"trees,omitempty"`
	Start     []string `json:"start,omitempty"`
	Restart   []string `json:"restart,omitempty"`
	Stop      []string `json:"stop,omitempty"`
	// Admit and Dismiss name users.
	Admit   []string `json:"admit,omitempty"`
	Dismiss []string `json:"dismiss,omitempty"`
	// Absent marks a worker that does not answer and is left out.
	Absent bool `json:"absent,omitempty"`
}

// Summarize leaves out the files' contents, which hold secrets.
func Summarize(host *plan.Host, changes plan.Changes) HostChanges {
	summary := HostChanges{
		Name: host.Name, Changed: !changes.None(), SendFiles: len(changes.Send), SendBytes: changes.SendBytes(),
		Start: changes.Start, Restart: changes.Restart, Stop: changes.Stop, Admit: changes.Join, Dismiss: changes.Leave, Absent: host.Absent,
	}
	for _, tree := range changes.Trees {
		summary.Trees = append(summary.Trees, tree.Name)
	}
	return summary
}

func (h HostChanges) String() string {
	if h.Absent {
		return "left out"
	}
	if !h.Changed {
		return "no change"
	}
	parts := []string{"configure"}
	if h.SendFiles > 0 {
		parts = []string{"send " + term.Bytes(h.SendBytes)}
	} else if len(h.Trees) == 0 && len(h.Start)+len(h.Restart)+len(h.Stop) > 0 {
		parts = nil
	}
	for _, action := range []struct {
		verb  string
		names []string
	}{{"admit", h.Admit}, {"dismiss", h.Dismiss}, {"stop", h.Stop}, {"restart", h.Restart}, {"start", h.Start}} {
		if len(action.names) > 0 {
			parts = append(parts, action.verb+" "+strings.Join(action.names, ", "))
		}
	}
	return strings.Join(parts, "; ")
}
