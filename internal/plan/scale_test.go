package plan_test

import (
	"slices"
	"testing"

	"ferry/internal/content"
	"ferry/internal/plan/plantest"
)

func TestWorkersAskDNSForAFewNames(t *testing.T) {
	s := plantest.New()
	s.Workers = "w[1-40]"
	for i := 4; i < 42; i++ {
		s.Facts = append(s.Facts, plantest.Facts(i))
	}
	p := s.Plan(t)
	master, worker := p.Questions(p.Cluster.Hosts[0]), p.Questions(p.Cluster.Hosts[1])
	if len(master.Names) != 42 || len(worker.Names) != 11 || len(worker.LocalNames) != 31 || !slices.Contains(worker.Names, "n3") {
		t.Errorf("the master asks for %d names, and a worker for %v and %v", len(master.Names), worker.Names, worker.LocalNames)
	}
	s.Top, s.Release.Find(content.KindJDK).Version = "scheduler = 'yarn'", "8.0.400"
	if p = s.Plan(t); len(p.Questions(p.Cluster.Hosts[1]).Names) != 42 {
		t.Error("YARN on Java 8 calls workers by name, so each host must resolve them all")
	}
}
