// Package support collects what it takes to look into a cluster's trouble, without its secrets.
package support

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"ferry/internal/fleet"
	"ferry/internal/health"
	"ferry/internal/trail"
)

// hostsAtOnce bounds the memory that files take on their way.
const hostsAtOnce = 8

// Summary says what an archive holds.
type Summary struct {
	Files int    `json:"files"`
	Hosts []Host `json:"hosts"`
}

// Host is one host's part.
type Host struct {
	Name string `json:"name"`
	// Problem says why the part is missing or incomplete.
	Problem string `json:"problem,omitempty"`
}

// Write writes a tar.gz whose files are all under folder. It changes no host. It fails only if the
// archive cannot be written or no host answers: all other trouble is what the archive is for.
func Write(ctx context.Context, to io.Writer, f *fleet.Fleet, folder, version string) (*Summary, error) {
	if !slices.ContainsFunc(f.Members, func(m *fleet.Member) bool { return m.Helper != nil }) {
		return nil, f.Unreachable()
	}
	a := newArchive(to, folder, f.Secrets())
	summary := &Summary{Hosts: make([]Host, len(f.Members))}
	var group errgroup.Group
	group.SetLimit(hostsAtOnce)
	for i, m := range f.Members {
		group.Go(func() error {
			if summary.Hosts[i].Name = m.Name; ctx.Err() != nil {
				return ctx.Err()
			}
			if err := a.addHost(ctx, f.Cluster, m); err != nil {
				summary.Hosts[i].Problem = a.mask(err.Error())
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	audit, auditErr := trail.Read(ctx, f)
	status, statusErr := health.Read(ctx, f)
	var text strings.Builder
	fmt.Fprintf(&text, "Cluster %s, collected at %s by ferry-install %s.\n", f.Cluster.Name, time.Now().UTC().Format(time.RFC3339), version)
	section := func(title, sound string, err error) {
		if err != nil {
			sound = err.Error()
		}
		fmt.Fprintf(&text, "\n== %s\n%s\n", title, sound)
	}
	section("Hosts", "All were collected.", summary.Incomplete())
	section("Status", "The cluster is healthy.", statusErr)
	section("Audit trail", "It is intact.", auditErr)
	a.addText("summary.txt", text.String(), time.Now())
	err := errors.Join(a.addJSON("cluster.json", f.Cluster.Redact()), a.addJSON("status.json", status), a.addJSON("audit.json", audit), a.close(), ctx.Err())
	summary.Files = a.files
	return summary, err
}

// Incomplete names the hosts whose part is missing or incomplete, and why.
func (s *Summary) Incomplete() error {
	var problems []error
	for _, host := range s.Hosts {
		if host.Problem != "" {
			problems = append(problems, fmt.Errorf("%s is missing or incomplete: %s", host.Name, host.Problem))
		}
	}
	return errors.Join(problems...)
}
