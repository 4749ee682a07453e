// Package plantest makes plans from invented facts.
package plantest

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"ferry/hosts"
	"ferry/internal/content"
	"ferry/internal/node"
	"ferry/internal/plan"
)

// Site is a master, two workers and an edge, in that order, all healthy and bare.
type Site struct {
	// Top and Tail go before and after the hosts in cluster.toml.
	Top, Tail string
	// Workers is the pattern of their names.
	Workers string
	Release *content.Release
	Root    string
	Intent  plan.Intent
	Facts   []*node.Facts
	// NewDigestSecret is as in plan.Topology.
	NewDigestSecret string
}

// New returns a site whose release has a JDK, Spark, Hadoop, Python and a wheel for each architecture.
func New() *Site {
	s := &Site{Workers: "n[1-2]", Release: plan.NominalRelease(), Root: "root", NewDigestSecret: "digest secret"}
	s.Release.Name, s.Release.Version = "stack", "1"
	s.Release.Components = append(s.Release.Components, content.Component{Kind: content.KindWheel})
	for i := range s.Release.Components {
		component := &s.Release.Components[i]
		component.Artifacts = nil
		for _, arch := range s.Release.Target.Arch {
			component.Artifacts = append(component.Artifacts, content.Artifact{
				Kind: component.Kind, SHA256: string(component.Kind) + arch, Size: 1 << 20, Arch: arch, Place: &content.Placement{Format: content.FormatTarGz},
			})
		}
	}
	for i := range 4 {
		s.Facts = append(s.Facts, Facts(i))
	}
	return s
}

// Facts describes the bare host with a number.
func Facts(i int) *node.Facts {
	roomy := node.FolderFacts{Mount: "/", Free: 1 << 40, FreeInodes: -1}
	return &node.Facts{
		Hostname: fmt.Sprint("n", i), Arch: content.ArchX86, Glibc: "2.36", Cores: 8, Memory: 32 << 30, Systemd: true,
		Addresses: []string{fmt.Sprint("192.0.2.", i+1)},
		Folders:   map[string]node.FolderFacts{hosts.DefaultPrefix: roomy, "/var/lib/ferry": roomy},
	}
}

// Plan plans the site as it is now.
func (s *Site) Plan(t testing.TB) *plan.Plan {
	t.Helper()
	path := filepath.Join(t.TempDir(), "cluster.toml")
	text := "name = 'c'\n" + s.Top + "\n[[host]]\nname = 'n0'\nroles = 'master'\n[[host]]\nname = '" + s.Workers + "'\nroles = 'worker'\n[[host]]\nname = 'n3'\nroles = 'edge'\n" + s.Tail
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	cluster, err := hosts.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	topology, err := plan.Arrange(cluster, s.Release)
	if err != nil {
		t.Fatal(err)
	}
	topology.Intent, topology.NewDigestSecret = s.Intent, s.NewDigestSecret
	return topology.Make(s.Facts, s.Root, "secret")
}

// Install changes the facts to those after an apply, with HDFS formatted.
func (s *Site) Install(t testing.TB) {
	t.Helper()
	p := s.Plan(t)
	for i, host := range p.Hosts {
		if host.Absent {
			continue
		}
		want, facts := host.Desired, s.Facts[i]
		bundles := map[string]bool{s.Root: true}
		maps.Copy(bundles, facts.Bundles)
		facts.Installed = node.Installed{
			State: &want.State, Current: want.State.Release, SystemFiles: want.SystemFiles, Bundles: bundles, ListsRead: want.State.Lists, DigestSecret: p.DigestSecret,
			Trees: map[string]bool{}, Blobs: map[string]bool{}, Running: map[string]string{},
		}
		for _, tree := range want.Trees {
			facts.Trees[tree.Name] = true
			for _, artifact := range tree.Artifacts {
				facts.Blobs[artifact.SHA256] = true
			}
		}
		for _, service := range want.State.Services {
			facts.Running[service.Name] = service.Tree
		}
		for _, folder := range want.Folders {
			facts.Folders[folder.Path] = node.FolderFacts{Exists: true}
		}
		for _, folder := range want.State.Storage {
			facts.Folders[folder] = node.FolderFacts{Exists: true, ClusterID: "CID-1"}
		}
	}
}
