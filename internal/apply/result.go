package apply

import (
	"fmt"
	"maps"
	"slices"

	"ferry/internal/node"
	"ferry/internal/plan"
	"ferry/internal/preflight"
	"ferry/internal/smoke"
)

// Result says what an apply did.
type Result struct {
	Bundle  node.BundleID `json:"bundle"`
	Changed bool          `json:"changed"`
	Hosts   []HostChanges `json:"hosts"`
	Repairs Repairs       `json:"repairs,omitempty"`
	// Folders lists those in HDFS that were created, or got another owner or mode.
	Folders []string      `json:"folders,omitempty"`
	Smoke   *smoke.Report `json:"smoke,omitempty"`
	// Pruned counts the old releases that were removed.
	Pruned int `json:"pruned,omitempty"`
	// Seconds says how long each step took.
	Seconds map[string]float64 `json:"seconds"`

	// Switched says that hosts began to take up the plan, and Done that every step succeeded.
	Switched, Done bool             `json:"-"`
	Plan           *plan.Plan       `json:"-"`
	Checks         preflight.Report `json:"-"`
	// Secrets are those that a report of this apply must mask.
	Secrets []string `json:"-"`
}

// Changes lists what was done or, after a failure, begun. A nil Result has none.
func (r *Result) Changes() (changes []string) {
	if r == nil {
		return nil
	}
	if r.Switched && r.Plan.ChangesBundle() {
		changes = append(changes, fmt.Sprintf("from %s to %s", r.Plan.Latest.Bundle, r.Bundle))
	}
	for _, host := range r.Hosts {
		if host.Changed && r.Switched {
			changes = append(changes, host.Name+": "+host.String())
		}
	}
	for _, host := range slices.Sorted(maps.Keys(r.Repairs)) {
		for _, file := range r.Repairs[host].Mended {
			changes = append(changes, host+": mend "+file)
		}
	}
	for _, folder := range r.Folders {
		changes = append(changes, "HDFS: set up "+folder)
	}
	if r.Pruned > 0 {
		changes = append(changes, fmt.Sprintf("old releases pruned: %d", r.Pruned))
	}
	return changes
}
