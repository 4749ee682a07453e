package acceptance

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ferry/internal/content"
	"ferry/internal/plan"
	"ferry/internal/preflight"
	"ferry/internal/smoke"
)

type host struct {
	*plan.Host
	// Status is the worst of the host's checks, or empty if it had none.
	Status preflight.Status
	Change string
	// Work is nil unless the host took part in the smoke tests.
	Work *smoke.Worker
}

// tier is a row of the diagram. A host with several roles stands in that of its highest.
type tier struct {
	Title string
	// From says what the tier above sends to this one.
	From  string
	Count int
	Kinds []kind
}

// kind is hosts that are alike, which share one box however many they are.
type kind struct {
	Roles, Daemons []string
	Hardware       string
	Hosts          []host
}

func (r Run) hosts() []host {
	var all []host
	for _, planned := range r.Plan.Hosts {
		h := host{Host: planned, Change: r.Changes[planned.Name]}
		if i := slices.IndexFunc(r.Checks.Hosts, func(c preflight.HostReport) bool { return c.Name == h.Name }); i >= 0 {
			if h.Status = worst(r.Checks.Hosts[i].Checks); !r.Checks.Hosts[i].Reachable {
				h.Status = preflight.Fail
			}
		}
		if r.Smoke != nil {
			if i := slices.IndexFunc(r.Smoke.Hosts, func(w smoke.Worker) bool { return w.Name == h.Name }); i >= 0 {
				h.Work = &r.Smoke.Hosts[i]
			}
		}
		all = append(all, h)
	}
	return all
}

func (h host) tier() string {
	for _, role := range content.Roles {
		if h.Has(role) {
			return role
		}
	}
	return content.RoleEdge
}

func (h host) hardware() string {
	if h.Share.Cores == 0 || h.Share.Memory == 0 {
		return "not measured"
	}
	return fmt.Sprintf("%d cores, %.0f GiB, %s", h.Share.Cores, float64(h.Share.Memory)/1024, cmp.Or(h.Facts.Arch, "not seen"))
}

func tiers(hosts []host) []tier {
	var all []tier
	for _, row := range []struct{ role, title, from string }{
		{content.RoleEdge, "Edge", ""},
		{content.RoleMaster, "Masters", "jobs"},
		{content.RoleWorker, "Workers", "executors"},
	} {
		members := slices.DeleteFunc(slices.Clone(hosts), func(h host) bool { return h.tier() != row.role })
		if len(members) == 0 {
			continue
		}
		t := tier{Title: row.title, Count: len(members)}
		if all != nil {
			t.From = row.from
		}
		for _, alike := range groupBy(members, func(h host) string {
			return strings.Join(slices.Concat(h.Roles, h.Share.Daemons), " ") + h.hardware()
		}) {
			t.Kinds = append(t.Kinds, kind{alike[0].Roles, alike[0].Share.Daemons, alike[0].hardware(), alike})
		}
		all = append(all, t)
	}
	return all
}
