package plan_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ferry/internal/content"
	"ferry/internal/node"
	"ferry/internal/plan"
	"ferry/internal/plan/plantest"
)

func fileText(host *plan.Host, tree, path string) string {
	for _, candidate := range host.Desired.Trees {
		for _, file := range candidate.Files {
			if strings.HasPrefix(candidate.Name, tree+"-") && file.Path == path {
				return file.Text
			}
		}
	}
	return ""
}

func TestAChangeRestartsOnlyWhatReadsIt(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*plantest.Site)
		want   []string
	}{
		"job setting":    {func(s *plantest.Site) { s.Tail = "[config.spark-defaults]\n'spark.sql.x' = 1" }, nil},
		"worker setting": {func(s *plantest.Site) { s.Tail = "[role.worker.config.hdfs-site]\nx = 1" }, []string{"datanode"}},
		"new wheel":      {func(s *plantest.Site) { s.Release.Find(content.KindWheel).Artifacts[0].SHA256 = "new" }, nil},
		"new Spark":      {func(s *plantest.Site) { s.Release.Find(content.KindSpark).Artifacts[0].SHA256 = "new" }, []string{"catalog", "history", "spark-master", "spark-worker"}},
	} {
		s := plantest.New()
		s.Install(t)
		if changes := s.Plan(t).Hosts[1].Changes(); !changes.None() {
			t.Fatalf("an installed host has changes: %+v", changes)
		}
		test.change(s)
		var restarted []string
		for _, host := range s.Plan(t).Hosts {
			restarted = append(restarted, host.Changes().Restart...)
		}
		slices.Sort(restarted)
		if diff := cmp.Diff(test.want, slices.Compact(restarted)); diff != "" || s.Plan(t).Hosts[1].Changes().None() {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestMixedArchitecturesShareOnePythonPath(t *testing.T) {
	s := plantest.New()
	s.Facts[2].Arch = content.ArchARM
	hosts := s.Plan(t).Hosts
	x86, arm := hosts[1].Changes(), hosts[2].Changes()
	for i := range 5 {
		if x86.Trees[i].Name != arm.Trees[i].Name || x86.Send[i].Arch != content.ArchX86 || arm.Send[i].Arch != content.ArchARM {
			t.Errorf("%+v against %+v", x86.Trees[i], arm.Trees[i])
		}
	}
	if python := arm.Trees[4].Name + "/bin/python3"; !strings.Contains(fileText(hosts[3], "release", "conf/spark/spark-defaults.conf"), python) {
		t.Errorf("the edge does not name %s", python)
	}
}

func TestFormatsOnlyWhenEveryFolderIsEmpty(t *testing.T) {
	const name, data = "/var/lib/ferry/hdfs/name", "/var/lib/ferry/hdfs/data"
	ours, theirs := node.FolderFacts{Exists: true, ClusterID: "CID-1"}, node.FolderFacts{Exists: true, ClusterID: "CID-2"}
	empty, stray := node.FolderFacts{Exists: true, Empty: true}, node.FolderFacts{Exists: true}
	husk := node.FolderFacts{Exists: true, ClusterID: "CID-1", Husk: true}
	for _, test := range []struct {
		name, data      node.FolderFacts
		format, problem string
	}{
		{format: "n0"}, {name: empty, data: empty, format: "n0"}, {name: ours, data: ours}, {name: ours, data: empty},
		{name: empty, data: ours, problem: "orphan"}, {name: empty, data: stray, problem: "orphan"}, {name: stray, problem: "orphan"},
		{name: husk, format: "n0"}, {name: husk, data: ours, problem: "orphan"}, {name: empty, data: husk, problem: "orphan"},
		{name: ours, data: theirs, problem: "different HDFS clusters"},
	} {
		s := plantest.New()
		s.Facts[0].Folders[name], s.Facts[2].Folders[data] = test.name, test.data
		storage, err := s.Plan(t).Storage()
		if storage.Format != test.format || (err == nil) != (test.problem == "") || err != nil && !strings.Contains(err.Error(), test.problem) {
			t.Errorf("%+v: got %+v, %v", test, storage, err)
		}
	}
}

func TestAddressesIgnoreLoopbackEntries(t *testing.T) {
	s := plantest.New()
	s.Facts[0].Addresses = []string{"198.51.100.1", "192.0.2.1"}
	s.Facts[0].Resolved = map[string][]string{"n0": {"127.0.1.1"}}
	if problem := s.Plan(t).Hosts[0].AddressProblem; problem == nil {
		t.Error("guessed between two addresses")
	}
	s.Facts[1].Resolved = map[string][]string{"n0": {"192.0.2.1"}}
	if master := s.Plan(t).Hosts[0]; master.AddressProblem != nil || master.Desired.State.Address != "192.0.2.1" {
		t.Errorf("got %s, %v", master.Desired.State.Address, master.AddressProblem)
	}
}

func TestJavaFlagsFollowTheJDK(t *testing.T) {
	for version, wanted := range map[string]bool{"8.0.472": false, "17.0.18": true} {
		s := plantest.New()
		s.Release.Find(content.KindJDK).Version = version
		if run := fileText(s.Plan(t).Hosts[1], "datanode", "run"); run == "" || strings.Contains(run, "--add-opens") != wanted {
			t.Errorf("JDK %s:\n%s", version, run)
		}
	}
}

func TestYARNClaimsTheWorkersAloneAndGetsNoSecret(t *testing.T) {
	s := plantest.New()
	s.Top = "scheduler = 'yarn'"
	hosts := s.Plan(t).Hosts
	if state := hosts[1].Desired.State; state.Service(node.SparkWorker) != nil || state.Service(node.NodeManager) == nil {
		t.Errorf("%+v", state.Services)
	}
	if text := fileText(hosts[3], "release", "conf/spark/spark-defaults.conf"); strings.Contains(text, "authenticate.secret") || !strings.Contains(text, "spark.master yarn\n") {
		t.Error(text)
	}
}

func TestSizesAreReadAsSparkReadsThem(t *testing.T) {
	for _, size := range []string{"2048", "2g", "2GB", "2097152k", "2147483648b"} {
		s := plantest.New()
		s.Tail = "[config.spark-defaults]\n'spark.executor.memory' = '" + size + "'"
		if got := s.Plan(t).Hosts[3].Capacity.Asks.Memory; got != 2048 {
			t.Errorf("%s is %d MiB", size, got)
		}
	}
}

func TestAPasswordInsideAValueClosesItsFile(t *testing.T) {
	s := plantest.New()
	s.Tail = "[config.core-site]\n'site.store' = 'https://reader:hunter2@store.example/'"
	holders := 0
	for _, tree := range s.Plan(t).Hosts[3].Desired.Trees {
		for _, file := range tree.Files {
			if !strings.Contains(file.Text, "hunter2") {
				continue
			}
			if holders++; file.Mode&0o007 != 0 {
				t.Errorf("%s/%s has mode %o", tree.Name, file.Path, file.Mode)
			}
		}
	}
	if holders == 0 {
		t.Error("no file has the setting")
	}
}
