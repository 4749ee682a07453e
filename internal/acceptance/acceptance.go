// Package acceptance writes the page on which a site signs off an apply.
package acceptance

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"
	"time"

	"ferry/internal/plan"
	"ferry/internal/preflight"
	"ferry/internal/redact"
	"ferry/internal/smoke"
	"ferry/internal/term"
	"ferry/verify"
	"ferry/verify/report"
)

// OutputKind matches an acceptance report.
var OutputKind = report.NewPageKind("Ferry acceptance report")

var (
	//go:embed page.html
	pageText string
	//go:embed page.css
	style string
)

// Run is one apply. After a failure any part may be missing.
type Run struct {
	Plan     *plan.Plan
	Checks   preflight.Report
	Smoke    *smoke.Report
	Verified *verify.Result
	// Changes says what was done to each host, by name.
	Changes        map[string]string
	Reason         string
	Started, Ended time.Time
	Err            error
	// Secrets are masked wherever they turn up.
	Secrets []string
}

type page struct {
	Run
	Verdict verdict
	Hosts   []host
	Tiers   []tier
	Shares  []share
	Results []result
}

type verdict struct{ Title, Class, Detail string }

// Write writes one HTML file that needs no other, and holds no script and no secret.
func Write(w io.Writer, run Run) error {
	p := page{Run: run, Verdict: run.verdict(), Results: results(run.Checks)}
	if run.Plan != nil {
		p.Hosts = run.hosts()
		p.Tiers, p.Shares = tiers(p.Hosts), shares(run.Plan.Sizing)
	}
	return report.WriteStatic(w, pageText, style, template.FuncMap{
		"bytes":  term.Bytes,
		"mib":    func(mib int) string { return term.Bytes(int64(mib) << 20) },
		"gib":    func(mib int) string { return fmt.Sprintf("%.1f", float64(mib)/1024) },
		"join":   func(words []string) string { return strings.Join(words, ", ") },
		"some":   some,
		"masked": func(text string) string { return redact.Text(text, run.Secrets...) },
		"when":   func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") },
		"took":   func() time.Duration { return run.Ended.Sub(run.Started).Round(time.Second) },
	}, p)
}

// verdict accepts only a cluster that was tested, whole, in this very run.
func (r Run) verdict() verdict {
	var leftOut []string
	for _, host := range r.Checks.Hosts {
		if !host.Reachable || worst(host.Checks) == preflight.Fail {
			leftOut = append(leftOut, host.Name)
		}
	}
	switch {
	case r.Err != nil:
		return verdict{"NOT ACCEPTED", "bad", r.Err.Error()}
	case r.Smoke != nil && !r.Smoke.Passed:
		return verdict{"NOT ACCEPTED", "bad", "A smoke test failed."}
	case leftOut != nil:
		return verdict{"Applied, but not to every host", "warn", "Left out: " + some(leftOut) + "."}
	case r.Smoke == nil:
		return verdict{"Applied, but not tested", "warn", "The bundle is installed and no check failed. The smoke tests did not run this time."}
	}
	return verdict{"Accepted", "good", "The bundle is installed, no check failed, and the smoke tests passed."}
}

// some keeps a list of hosts to one line. The diagram has them all.
func some(names []string) string {
	if len(names) > 4 {
		return fmt.Sprintf("%s, %s, … %s (%d hosts)", names[0], names[1], names[len(names)-1], len(names))
	}
	return strings.Join(names, ", ")
}

// groupBy keeps the order in which keys first appear.
func groupBy[T any](items []T, key func(T) string) [][]T {
	var groups [][]T
	places := map[string]int{}
	for _, item := range items {
		place, known := places[key(item)]
		if !known {
			place, places[key(item)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[place] = append(groups[place], item)
	}
	return groups
}
