package cluster

import (
	"strings"
	"testing"

	"ferry/internal/preflight"
	"ferry/test/harness"
	"ferry/test/lab"
)

// snapshot lists a host's files, less those that a login changes by itself.
func (s *site) snapshot(t *testing.T, host string) string {
	t.Helper()
	return s.root(t, host, "find /etc /opt /home /root /tmp /var/lib /var/tmp /var/log /dev/shm -path /var/lib/sudo -prune -o -path /var/log/journal -prune -o -print | sort")
}

func TestCheckReportsEveryProblemAndChangesNothing(t *testing.T) {
	b := realBundle(t)
	s := newSite(lab.New(t, "master", "worker1", "worker2", "worker3", "edge"), b)
	s.install(t, "check", b.tar).Expect(0, "PASSED")
	write(t, s.Dir+"/stranger.toml", strings.Replace(s.clusterFile(), `"`+lab.User+`"`, `"stranger"`, 1))
	for command, code := range map[string]int{"check": 4, "status": 1} {
		s.install(t, command, "-c", "stranger.toml").Expect(code, "master, worker1, worker2, worker3, edge: as stranger: login refused")
	}

	s.entries["worker1"] = `data_dirs = ["/data1", "/old"]`
	s.root(t, "master", "echo 'Port 22\nPort 8080' >/etc/ssh/sshd_config.d/busy.conf; systemctl restart ssh; mount -t tmpfs -o noexec,size=50m,nr_inodes=100 tmpfs /opt")
	s.root(t, "worker1", `mkdir -p /data1 /old/ferry/hdfs/data/current; echo '/dev/sdb1 /data1 xfs defaults 0 0' >>/etc/fstab
		echo clusterID=CID-other >/old/ferry/hdfs/data/current/VERSION`)
	harness.Run(t, s.Host("worker2").Command(t.Context(), harness.NeedTool(t, "nft"),
		"add table inet site; add chain inet site input { type filter hook input priority 0; }; add rule inet site input tcp dport 9866 drop")).OK()
	s.root(t, "edge", `echo "`+s.Host("edge").Address+` ci_164" >>/etc/hosts`)
	must(t, s.Host("worker3").Crash(t.Context()))

	before := s.snapshot(t, "worker1") + s.snapshot(t, "edge")
	report := decode[preflight.Report](t, s.install(t, "check", b.tar, "--json").Expect(4))
	failures := map[string]string{}
	for _, host := range report.Hosts {
		for _, check := range host.Checks {
			if check.Status == preflight.Fail {
				failures[host.Name+" "+check.Name] += check.Detail + " | " + check.Remedy + "\n"
			}
		}
		if host.Reachable == (host.Name == "worker3") {
			t.Errorf("%s: reachable is %v", host.Name, host.Reachable)
		}
	}
	for check, phrases := range map[string][]string{
		"master ports":         {"port 8080", "spark_master_web under [ports]"},
		"master mounts":        {"noexec"},
		"master space":         {"50 MiB free", "inodes"},
		"worker1 mounts":       {"/data1 is in /etc/fstab but not mounted"},
		"worker1 reachability": {"worker2", "port 9866"},
		"edge reachability":    {"worker2", "port 9866"},
		"edge names":           {"ci_164", "underscore"},
		"worker3 ssh":          {s.Host("worker3").Address},
	} {
		for _, phrase := range phrases {
			if !strings.Contains(failures[check], phrase) {
				t.Errorf("%s lacks %q in %v", check, phrase, failures)
			}
		}
	}
	s.entries["worker3"] = omitted
	s.install(t, "apply", b.tar).Expect(4, "no host was changed", "worker1:/old/ferry/hdfs/data")
	if after := s.snapshot(t, "worker1") + s.snapshot(t, "edge"); after != before {
		t.Errorf("files changed: %d lines before, %d after", strings.Count(before, "\n"), strings.Count(after, "\n"))
	}

	s.top, s.ssh = `prefix = "/home/ops/ferry"`, "sudo = false"
	s.install(t, "apply", b.tar).Expect(4, "without root Ferry cannot close TCP ports 7077, 8020", `firewall = "site"`)
}
