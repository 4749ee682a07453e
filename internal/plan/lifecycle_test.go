package plan_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ferry/internal/content"
	"ferry/internal/node"
	"ferry/internal/plan"
	"ferry/internal/plan/plantest"
)

func installed(t *testing.T, top string) *plantest.Site {
	s := plantest.New()
	s.Top = top
	s.Install(t)
	return s
}

func release(s *plantest.Site, version string) { s.Root, s.Release.Version = "root-"+version, version }

func replace(s *plantest.Site, kind content.Kind, version string) {
	component := s.Release.Find(kind)
	component.Version, component.Artifacts[0].SHA256 = version, version
}

// disturbed lists the daemons that a plan restarts, less the firewall, and those among them that stop first.
func disturbed(p *plan.Plan) (restart, stopFirst string) {
	var restarts, stops []string
	for _, host := range p.Hosts {
		restarts, stops = append(restarts, host.Changes().Restart...), append(stops, host.Changes().StopFirst...)
	}
	list := func(names []string) string {
		names = slices.DeleteFunc(names, func(name string) bool { return name == node.Firewall })
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), " ")
	}
	return list(restarts), list(stops)
}

func problems(p *plan.Plan) string {
	return fmt.Sprint(errors.Join(slices.Concat(p.ReleaseProblems(), p.RosterProblems())...))
}

func TestWhatEachChangeDisturbs(t *testing.T) {
	const spark, hdfs = "catalog history spark-master spark-worker", "datanode namenode secondarynamenode"
	const all = "catalog datanode history namenode secondarynamenode spark-master spark-worker"
	tail := func(text string) func(*plantest.Site) { return func(s *plantest.Site) { s.Tail = text } }
	software := func(kind content.Kind, version string) func(*plantest.Site) {
		return func(s *plantest.Site) { release(s, "2"); replace(s, kind, version) }
	}
	for name, test := range map[string]struct {
		change             func(*plantest.Site)
		restart, stopFirst string
		awaitsJobs         bool
	}{
		"wheel":       {change: software(content.KindWheel, "2")},
		"user":        {change: tail("[[user]]\nname = 'u'\ngroups = 'g'")},
		"block size":  {change: tail("[config.hdfs-site]\n'dfs.blocksize' = '256m'")},
		"replication": {change: tail("[config.hdfs-site]\n'dfs.replication' = 1"), restart: "namenode"},
		"DataNode":    {change: tail("[config.hdfs-site]\n'dfs.datanode.handler.count' = 20"), restart: "datanode"},
		"history":     {change: tail("[config.spark-defaults]\n'spark.history.retainedApplications' = 5"), restart: "history"},
		"Python":      {change: software(content.KindPython, "3.12"), awaitsJobs: true},
		"Spark":       {software(content.KindSpark, "3.6"), spark, spark, true},
		"JDK":         {software(content.KindJDK, "21"), all, spark, true},
		"Hadoop":      {change: software(content.KindHadoop, "3.4"), restart: hdfs, awaitsJobs: true},
		"port":        {change: tail("[ports]\nspark_master = 7001"), restart: "spark-master spark-worker", stopFirst: "spark-master spark-worker"},
	} {
		s := installed(t, "")
		test.change(s)
		p := s.Plan(t)
		if restart, stopFirst := disturbed(p); restart != test.restart || stopFirst != test.stopFirst || p.AwaitsJobs() != test.awaitsJobs || problems(p) != "<nil>" {
			t.Errorf("%s: restarts %q, stops %q first, awaits jobs: %v, problems: %s", name, restart, stopFirst, p.AwaitsJobs(), problems(p))
		}
	}
}

func TestGrowingRestartsNothing(t *testing.T) {
	for _, top := range []string{"", "scheduler = 'yarn'"} {
		s := installed(t, top)
		for n := 4; n < 7; n++ {
			s.Tail += fmt.Sprintf("[[host]]\nname = 'n%d'\nroles = 'worker'\n", n)
			s.Facts = append(s.Facts, plantest.Facts(n))
			p := s.Plan(t)
			address := p.Hosts[n].Desired.State.Address
			if restart, _ := disturbed(p); restart != "" || !p.Hosts[0].Changes().Reread ||
				!strings.Contains(fileText(p.Hosts[0], "release", "conf/cluster/workers"), address) || !strings.Contains(fileText(p.Hosts[3], "firewall", "rules.json"), address) {
				t.Errorf("%s, host %d: restarts %q, or is not admitted", top, n, restart)
			}
			s.Install(t)
		}
	}
}

func TestAnOlderOrForeignBundleIsRefusedUnlessAskedFor(t *testing.T) {
	for _, test := range []struct {
		name, version string
		intent        plan.Intent
		want          string
	}{
		{"stack", "2027.11", plan.Intent{}, "<nil>"}, {"stack", "2028.1", plan.Intent{}, "<nil>"},
		{"stack", "2027.9", plan.Intent{}, "is older"}, {"stack", "2027.10-rc1", plan.Intent{}, "is older"},
		{"stack", "2027.9", plan.Intent{AllowOtherName: true}, "is older"}, {"stack", "2027.9", plan.Intent{AllowOlder: true}, "<nil>"},
		{"other", "2028", plan.Intent{AllowOlder: true}, "--allow-other-name"}, {"other", "1", plan.Intent{AllowOtherName: true}, "<nil>"},
	} {
		s := plantest.New()
		release(s, "2027.10")
		s.Install(t)
		release(s, test.version)
		s.Release.Name, s.Intent = test.name, test.intent
		if got := problems(s.Plan(t)); !strings.Contains(got, test.want) {
			t.Errorf("%+v: %s", test, got)
		}
	}
}

func TestHistoryKeepsASetNumberAndSurvivesAHalfSwitch(t *testing.T) {
	s := installed(t, "")
	for _, version := range []string{"2", "3"} {
		release(s, version)
		s.Install(t)
	}
	master := s.Facts[0].Installed
	release(s, "4")
	whole := s.Plan(t)
	s.Install(t)
	s.Facts[0].Installed = master
	if diff := cmp.Diff([]string{"root-4", "root-2", "root-3"}, whole.Kept()) + cmp.Diff(whole.Digest(), s.Plan(t).Digest()); diff != "" {
		t.Error(diff)
	}
	release(s, "3")
	s.Intent.Rollback = true
	if p := s.Plan(t); p.History.Generation != 5 || !cmp.Equal(p.Kept(), []string{"root-3", "root", "root-2"}) || problems(p) != "<nil>" {
		t.Errorf("%+v: %s", p.History, problems(p))
	}
}

func TestHadoopGoesBackOnlyBeforeItIsFinal(t *testing.T) {
	s := installed(t, "")
	to := func(version, hadoop string, intent plan.Intent) *plan.Plan {
		release(s, version)
		replace(s, content.KindHadoop, hadoop)
		s.Intent = intent
		return s.Plan(t)
	}
	want := func(p *plan.Plan, problem string) {
		t.Helper()
		if !strings.Contains(problems(p), problem) {
			t.Errorf("want %q, got %s", problem, problems(p))
		}
	}
	want(to("2", "3.2", plan.Intent{}), "is final under Hadoop 3.3")
	if p := to("2", "3.4", plan.Intent{}); !p.BeginsHDFSUpgrade() || fileText(p.Hosts[0], "release", "conf/cluster/hdfs-upgrade") != "started\n" {
		t.Errorf("%+v", p.History)
	}
	s.Install(t)
	want(to("3", "3.5", plan.Intent{}), "is not final")
	want(to("1", "3.3", plan.Intent{AllowOlder: true}), "is not final")
	want(to("1", "3.3", plan.Intent{Rollback: true}), "no image")

	s.Facts[0].Folders["/var/lib/ferry/hdfs/name"] = node.FolderFacts{Exists: true, ClusterID: "CID-1", RollbackImage: true}
	p := to("1", "3.3", plan.Intent{Rollback: true})
	if _, stopFirst := disturbed(p); len(strings.Fields(stopFirst)) != 7 || fileText(p.Hosts[1], "release", "conf/cluster/hdfs-upgrade") != "rollback\n" {
		t.Errorf("a rollback stops only %s", stopFirst)
	}
	want(p, "<nil>")
	worker := s.Facts[1]
	s.Facts[1] = new(node.Facts)
	want(s.Plan(t), "n1 does not answer")

	s.Facts[1] = worker
	to("2", "3.4", plan.Intent{Settled: true})
	s.Install(t)
	want(to("1", "3.3", plan.Intent{Rollback: true}), "is final under Hadoop 3.4")
}

func TestADeadWorkerChangesNothingAndIsShutOutOnceItMissesAChange(t *testing.T) {
	for top, shutOut := range map[string]func(before, after *plan.Plan) bool{
		"": func(_, p *plan.Plan) bool {
			return strings.Contains(fileText(p.Hosts[0], "firewall", "rules.json"), `"behind"`)
		},
		"scheduler = 'yarn'": func(_, p *plan.Plan) bool {
			return fileText(p.Hosts[0], "release", "conf/cluster/idle") == "192.0.2.3\n"
		},
		"firewall = 'site'": func(before, after *plan.Plan) bool {
			return fileText(before.Hosts[0], "spark-master", "spark-defaults.conf") != fileText(after.Hosts[0], "spark-master", "spark-defaults.conf")
		},
	} {
		s := installed(t, top)
		worker, whole := s.Facts[2], s.Plan(t)
		s.Facts[2] = new(node.Facts)
		if p := s.Plan(t); !p.Hosts[2].Absent || slices.ContainsFunc(p.Hosts, func(h *plan.Host) bool { return !h.Changes().None() }) {
			t.Errorf("%s: a worker's silence changed the others", top)
		}
		release(s, "2")
		replace(s, content.KindWheel, "2")
		if !shutOut(whole, s.Plan(t)) {
			t.Errorf("%s: a worker without the new wheel could get tasks", top)
		}
		s.Install(t)
		s.Facts[2] = worker
		if p := s.Plan(t); shutOut(whole, p) || !p.Hosts[2].CatchesUp || len(p.Hosts[2].Changes().StopFirst) != 1 {
			t.Errorf("%s: it does not come back: %+v", top, p.Hosts[2].Changes().StopFirst)
		}
	}
}

func TestADeletedLineDoesNotShutOutBlocks(t *testing.T) {
	s := installed(t, "")
	s.Workers, s.Facts = "n1", slices.Delete(s.Facts, 2, 3)
	if got := problems(s.Plan(t)); !strings.Contains(got, "ferry-install remove n2") {
		t.Error(got)
	}
}

func TestSilentWorkersRuleOutFormatting(t *testing.T) {
	s := installed(t, "")
	clear(s.Facts[0].Folders)
	s.Facts[1], s.Facts[2] = new(node.Facts), new(node.Facts)
	if storage, err := s.Plan(t).Storage(); err == nil {
		t.Errorf("%+v", storage)
	}
}
