package preflight

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"ferry/internal/content"
	"ferry/internal/node"
	"ferry/internal/plan/plantest"
)

func TestEachCheckCanFail(t *testing.T) {
	type site = plantest.Site
	if report := Run(plantest.New().Plan(t), Network{}); report.Findings(Fail) != nil || report.Findings(Warn) != nil {
		t.Fatalf("a healthy site has findings: %+v", report)
	}
	nearlyFull := func(s *site) {
		disk := node.FolderFacts{Mount: "/", Used: 8800 << 20, Free: 1200 << 20, FreeInodes: -1}
		s.Facts[1].Folders["/opt/ferry"], s.Facts[1].Folders["/var/lib/ferry"] = disk, disk
	}
	for _, test := range []struct {
		check  string
		status Status
		detail string
		change func(*site)
	}{
		{"architecture", Fail, "ppc64le", func(s *site) { s.Facts[1].Arch = "ppc64le" }},
		{"glibc", Fail, "glibc 2.9,", func(s *site) { s.Facts[1].Glibc = "2.9" }},
		{"libraries", Fail, "lightgbm", func(s *site) {
			s.Release.Find(content.KindWheel).Libraries = []content.HostLibrary{{Soname: "libgomp.so.1", Arch: content.ArchX86, NeededBy: []string{"lightgbm"}}}
			s.Facts[1].MissingLibraries = []string{"libgomp.so.1"}
		}},
		{"libraries", Warn, "libcuda.so.1", func(s *site) {
			s.Release.Find(content.KindWheel).Libraries = []content.HostLibrary{{Soname: "libcuda.so.1", Arch: content.ArchX86, Optional: true}}
			s.Facts[1].MissingLibraries = []string{"libcuda.so.1"}
		}},
		{"python", Fail, "Python 3.11", func(s *site) { s.Release.Find(content.KindPython).Source = content.SourceSystem }},
		{"cluster", Fail, "cluster other", func(s *site) { s.Facts[1].State = &node.State{Cluster: "other"} }},
		{"memory", Fail, "1024 MiB", func(s *site) { s.Facts[1].Memory = 1 << 30 }},
		{"mounts", Fail, "YARN's containers", func(s *site) {
			s.Top, s.Facts[1].Folders["/var/lib/ferry"] = "scheduler = 'yarn'", node.FolderFacts{NoExec: true}
		}},
		{"names", Fail, "YARN on Java 8", func(s *site) {
			s.Top, s.Release.Find(content.KindJDK).Version = "scheduler = 'yarn'", "8.0.472"
			s.Facts[1].ReverseNames = map[string][]string{"192.0.2.2": {"n1"}}
		}},
		{"ownership", Fail, "files that Ferry did not create: notes", func(s *site) { s.Facts[1].ForeignEntries = []string{"notes"} }},
		{"ownership", Fail, "/var/log/ferry/datanode", func(s *site) { s.Facts[1].ForeignPaths = []string{"/var/log/ferry/datanode"} }},
		{"ownership", Fail, "ferry-datanode.service", func(s *site) { s.Facts[1].ForeignPaths = []string{node.UnitDir + "/ferry-datanode.service"} }},
		{"accounts", Fail, "domain corp is offline", func(s *site) {
			s.Facts[1].MissingAccounts, s.Facts[1].DirectoryProblem = []string{"ferry-hdfs"}, "domain corp is offline"
		}},
		{"accounts", Fail, "user@corp was not found", func(s *site) { s.Facts[1].MissingUsers = []string{"user@corp"} }},
		{"accounts", Fail, "canonical name user", func(s *site) { s.Facts[1].CanonicalNames = map[string]string{"User": "user"} }},
		{"swap", Warn, "60", func(s *site) { s.Facts[1].Swap, s.Facts[1].Swappiness = 1<<30, 60 }},
		{"open-files", Warn, "1024", func(s *site) { s.Facts[1].Systemd, s.Facts[1].OpenFiles = false, 1024 }},
		{"clock", Fail, "8h", func(s *site) { s.Facts[1].ClockSkew = 8 * time.Hour }},
		{"clock", Warn, "30s", func(s *site) { s.Facts[1].ClockSkew = -30 * time.Second }},
		{"space", Warn, "90% full", nearlyFull},
		{"space", Fail, "90% full", func(s *site) { nearlyFull(s); s.Top = "scheduler = 'yarn'" }},
		{"mounts", Fail, "chmod o+x /var/log", func(s *site) { s.Facts[1].Folders["/var/log/ferry"] = node.FolderFacts{Closed: "/var/log"} }},
		{"names", Fail, "nn.my_net", func(s *site) { s.Facts[1].ReverseNames = map[string][]string{"192.0.2.2": {"nn.my_net"}} }},
		{"names", Fail, "n0 is at 192.0.2.1 too", func(s *site) { s.Facts[1].Addresses = s.Facts[0].Addresses }},
		{"names", Warn, "n0 resolves to 127.0.1.1", func(s *site) { s.Facts[1].Resolved = map[string][]string{"n0": {"127.0.1.1"}} }},
		{"names", Warn, "which cluster.toml has at 192.0.2.3", func(s *site) { s.Facts[1].Hostname, s.Facts[2].Hostname = "n2", "n1" }},
		{"names", Warn, "calls itself n2", func(s *site) { s.Facts[1].Hostname = "n2" }},
		{"ports", Fail, "9866", func(s *site) { s.Facts[1].Listening = []int{9866} }},
		{"ports", Fail, "SSH's port", func(s *site) { s.Tail = "[ssh]\nport = 7222" }},
		{"release", Fail, "--allow-other-name", func(s *site) { s.Install(t); s.Root, s.Release.Name = "next", "other" }},
		{"users", Warn, "can submit jobs", func(s *site) { s.Top, s.Tail = "prefix = '/f'", "[ssh]\nsudo = false\n[[user]]\nname = 'u'" }},
		{"hdfs-data", Fail, "no longer use", func(s *site) { s.Install(t); s.Release.Find(content.KindHadoop).Kind = content.KindImage }},
	} {
		s := plantest.New()
		test.change(s)
		// The problems of the cluster as a whole are on its first host, and those of users on the edge.
		host := cmp.Or(map[string]string{"release": "n0", "users": "n3"}[test.check], "n1")
		hosts := Run(s.Plan(t), Network{}).Hosts
		checks := hosts[slices.IndexFunc(hosts, func(h HostReport) bool { return h.Name == host })].Checks
		if !slices.ContainsFunc(checks, func(c Check) bool {
			return c.Name == test.check && c.Status == test.status && c.Remedy != "" && strings.Contains(c.Detail+c.Remedy, test.detail)
		}) {
			t.Errorf("no %s %s with %q in %+v", test.check, test.status, test.detail, slices.DeleteFunc(checks, func(c Check) bool { return c.Status == Pass }))
		}
	}
}

func TestOverridesMustLeaveRoomForAnExecutor(t *testing.T) {
	const yarn, small = "scheduler = 'yarn'", "[config.spark-defaults]\n'spark.executor.memory' = '1g'\n'spark.executor.memoryOverhead' = 384\n"
	for _, test := range []struct {
		top, tail string
		fits      bool
	}{
		{"", small, true}, {yarn, "", true}, {"", "[config.spark-defaults]\n'spark.executor.memory' = '300G'", false},
		{"", "[config.spark-env]\nSPARK_WORKER_CORES = 2", false},
		{yarn, small + "[config.yarn-site]\n'yarn.scheduler.maximum-allocation-mb' = 1024", false},
		{yarn, small + "[config.yarn-site]\n'yarn.scheduler.maximum-allocation-mb' = 1408", true},
	} {
		s := plantest.New()
		s.Top, s.Tail = test.top, test.tail
		if failures := Run(s.Plan(t), Network{}).Findings(Fail); (failures == nil) != test.fits {
			t.Errorf("%+v: %v", test, failures)
		}
	}
}

func TestYARNCountsRootsReserveAgainstItsOwnLimit(t *testing.T) {
	for tail, fits := range map[string]bool{"": false, "[config.yarn-site]\n'" + fullnessKey + "' = 98.5": true} {
		s := plantest.New()
		s.Top, s.Tail = "scheduler = 'yarn'", tail
		s.Facts[1].Folders["/var/lib/ferry"] = node.FolderFacts{Mount: "/var", Used: 60 << 30, Reserved: 32 << 30, Free: 8 << 30, FreeInodes: -1}
		if failures := Run(s.Plan(t), Network{}).Findings(Fail); (failures == nil) != fits {
			t.Errorf("%q: %v", tail, failures)
		}
	}
}

func TestOnlySkewBetweenHostsMatters(t *testing.T) {
	s := plantest.New()
	for _, facts := range s.Facts {
		facts.ClockSkew = 8 * time.Hour
	}
	if failures := Run(s.Plan(t), Network{}).Findings(Fail); failures != nil {
		t.Error(failures)
	}
}

func TestAnEdgeOnAMasterGetsAWarning(t *testing.T) {
	s := plantest.New()
	s.Tail = "[[host]]\nname = 'n4'\nroles = ['master', 'edge']"
	s.Facts = append(s.Facts, &node.Facts{})
	warnings := Run(s.Plan(t), Network{}).Findings(Warn)
	if !slices.ContainsFunc(warnings, func(w error) bool { return strings.HasPrefix(w.Error(), "n4: users' drivers run on a master") }) {
		t.Error(warnings)
	}
}

func TestWorkersProbeTheEdge(t *testing.T) {
	probes := Probes(plantest.New().Plan(t), 1)
	for _, want := range []string{"192.0.2.1:8020", "192.0.2.3:9866", "192.0.2.4:7100"} {
		if !slices.Contains(probes, want) {
			t.Errorf("%s is not among %v", want, probes)
		}
	}
}

func TestNobodyProbesAHostWhoseTableIsYetToChange(t *testing.T) {
	s := plantest.New()
	s.Install(t)
	s.Facts[0].FirewallUp = true
	probed := func() bool { return slices.Contains(Probes(s.Plan(t), 1), "192.0.2.1:7077") }
	current := probed()
	s.Facts[0].Running["firewall"] = "an earlier one"
	if !current || probed() {
		t.Errorf("probed with the planned table: %v, and with an earlier one: %v", current, probed())
	}
}

func TestHostsWithOneFindingShareIt(t *testing.T) {
	s := plantest.New()
	for _, facts := range s.Facts {
		facts.Hostname = "localhost"
	}
	warnings := Run(s.Plan(t), Network{}).Findings(Warn)
	if len(warnings) != 2 || !strings.HasPrefix(warnings[1].Error(), "n1, n2, n3: n0 calls itself localhost too") {
		t.Error(warnings)
	}
}

func TestOnlyRunsExactlyTheGivenRules(t *testing.T) {
	fixture := plantest.New()
	fixture.Install(t)
	fixture.Root, fixture.Release.Name = "next", "other"
	report := Only(fixture.Plan(t), ReleaseRule, HDFSDataRule)
	var actual []string
	for _, check := range report.Hosts[0].Checks {
		actual = append(actual, check.Name+"="+string(check.Status))
	}
	if expected := []string{"release=fail", "hdfs-data=pass"}; !slices.Equal(actual, expected) {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}
