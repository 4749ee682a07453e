package trail

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ferry/hosts"
	"ferry/hosts/transport"
	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/helper/helpertest"
	"ferry/internal/node"
	"ferry/internal/term"
)

func TestMain(m *testing.M) { helpertest.Main(m) }

// site is hosts with real helpers, each under a prefix of its own. A host's role is its name without the digits.
type site struct {
	t     *testing.T
	dir   string
	names []string
	down  []string
}

func newSite(t *testing.T, names ...string) *site {
	t.Parallel()
	return &site{t: t, dir: t.TempDir(), names: names}
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) connect() *fleet.Fleet {
	f := &fleet.Fleet{Cluster: &hosts.Cluster{Name: "prod"}, UI: term.Discard()}
	for _, name := range s.names {
		m := &fleet.Member{Host: &hosts.Host{Name: name, Roles: []string{strings.TrimRight(name, "0123456789")}}, Unreachable: errors.New("no route")}
		if !slices.Contains(s.down, name) {
			m.Helper, m.Unreachable = helper.Launch(s.t.Context(), transport.Local(), &hosts.Cluster{Local: true, Prefix: node.Prefix(filepath.Join(s.dir, name))}, nil)
		}
		f.Members, f.Cluster.Hosts = append(f.Members, m), append(f.Cluster.Hosts, m.Host)
	}
	return f
}

// change runs one command for each reason. It installs every host that is up.
func (s *site) change(reasons ...string) {
	s.t.Helper()
	for _, reason := range reasons {
		f := s.connect()
		err := Record(s.t.Context(), f, Request{Line: []string{"apply"}, Reason: reason}, func() ([]string, error) {
			if err := f.Lock(s.t.Context()); err != nil {
				return nil, err
			}
			return []string{"all: configure"}, f.Each(func(_ int, m *fleet.Member) error {
				return os.WriteFile(filepath.Join(s.dir, m.Name, "state.json"), []byte(`{"cluster":"prod","wiring":"any"}`), 0o644)
			})
		})
		f.Close()
		s.must(err)
	}
}

// audit fails unless it ends with code, and every phrase is in its error or its notes.
func (s *site) audit(code fault.Code, phrases ...string) *Report {
	s.t.Helper()
	f := s.connect()
	defer f.Close()
	report, err := Read(s.t.Context(), f)
	said := fmt.Sprint(err)
	if report != nil {
		said += "\n" + strings.Join(report.Notes, "\n")
	}
	if fault.CodeOf(err) != code || slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(said, phrase) }) {
		s.t.Fatalf("want code %d and %q, got %d: %s", code, phrases, fault.CodeOf(err), said)
	}
	return report
}

// expect fails unless the trail is intact and lists these commands, as "reason outcome".
func (s *site) expect(want ...string) *Report {
	s.t.Helper()
	report := s.audit(fault.CodeOK)
	var got []string
	for _, c := range report.Commands {
		got = append(got, strings.TrimSuffix(c.Reason+" "+string(c.Outcome), " succeeded"))
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("the trail lists %q, want %q", got, want)
	}
	return report
}

func (s *site) path(host, name string) string { return filepath.Join(s.dir, host, "audit/prod", name) }

func (s *site) log(host string) []byte {
	s.t.Helper()
	text, err := os.ReadFile(s.path(host, "log.jsonl"))
	s.must(err)
	return text
}

func (s *site) write(host, name string, text []byte) {
	s.t.Helper()
	s.must(os.WriteFile(s.path(host, name), text, 0o600))
}

func (s *site) editLog(host string, edit func(lines [][]byte) [][]byte) {
	s.t.Helper()
	s.write(host, "log.jsonl", bytes.Join(edit(slices.Collect(bytes.Lines(s.log(host)))), nil))
}

// recompute makes a host's log and head agree with themselves again, as a careful forger would.
func (s *site) recompute(host string) {
	s.t.Helper()
	var last link
	s.editLog(host, func(lines [][]byte) [][]byte {
		for i, line := range lines {
			l, _ := unseal(bytes.TrimSpace(line))
			l.Number, l.Previous = i+1, last.digest
			last = seal(l.entry)
			lines[i] = append(last.line, '\n')
		}
		return lines
	})
	s.write(host, "head.json", []byte(head{Format, last.Number, last.digest, []string{host}}.String()))
}
