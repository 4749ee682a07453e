//go:build matrix

package cluster

import (
	"testing"

	"ferry/internal/apply"
	"ferry/internal/smoke"
	"ferry/test/lab"
)

func TestAStandaloneClusterGainsASecondMaster(t *testing.T) {
	b := realBundle(t)
	s := pairedSite(t, b)
	s.entries["master2"] = omitted
	s.install(t, "apply", b.tar, "--no-smoke").OK()
	checkFile := s.keepFile(t)
	page := "http://" + s.Host("master1").Address + ":8080/json/"
	before := httpStatus(t, s.Outsider, "GET", page)
	s.entries["master2"], s.top = "", "allow = ['"+s.Outsider.Address+"/32']"
	s.install(t, "apply", b.tar, "--no-smoke", "--yes").OK()
	if after := httpStatus(t, s.Outsider, "GET", page); before != "000" || after != "200" {
		t.Errorf("the outsider got %s before it was allowed, and %s after", before, after)
	}
	checkFile()
	s.checkMasters(t)

	// A master comes back with new disks. Its journal must count again, since the other master's then goes.
	s.root(t, "master2", "systemctl stop 'ferry-*'; rm -r /var/lib/ferry")
	s.install(t, "apply", "--no-smoke").OK()
	s.install(t, "failover", "master2").OK()
	must(t, s.Host("master1").Crash(t.Context()))
	s.keepFile(t)()
	checkFile()
}

func TestTheGroupByAtScaleIsBalancedAndLocal(t *testing.T) {
	report := decode[smoke.Report](t, shared(t).install(t, "smoke", "--size", "4GiB", "--json").OK())
	requireAllPassed(t, &report, 2)
	for _, worker := range report.Hosts {
		if t.Logf("%+v", worker); worker.BytesRead < 1<<30 || worker.LocalTasks < worker.ReadTasks*3/4 {
			t.Errorf("%s read too little, or from afar", worker.Name)
		}
	}
}

func TestAClusterWithoutRootRunsFromAHomeFolder(t *testing.T) {
	b := realBundle(t)
	s := newSite(lab.New(t, "master", "worker", "edge"), b)
	for _, host := range s.Hosts {
		s.root(t, host.Name, "rm /etc/sudoers.d/ops")
	}
	s.top, s.ssh = "prefix = \"/home/ops/ferry\"\nfirewall = \"site\"", "sudo = false"
	requireAllPassed(t, decode[apply.Result](t, s.install(t, "apply", b.tar, "--json").OK()).Smoke, 1)
	s.install(t, "status").Expect(0, "healthy") // the daemons outlived the connection that started them
	s.install(t, "restart").OK()
	jvmCount := s.countJVMs(t, "worker")
	s.install(t, "stop").OK()
	if remaining := s.countJVMs(t, "worker"); jvmCount < 2 || remaining != 0 {
		t.Errorf("the worker ran %d JVMs before the stop and %d after", jvmCount, remaining)
	}
}
