package cluster

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"ferry/internal/trail"
	"ferry/test/harness"
	"ferry/test/lab"
)

// support returns the files of a support archive, after checking that they have the phrases and none of the secrets.
func (s *site) support(t *testing.T, phrases map[string]string, secrets ...string) map[string]string {
	t.Helper()
	checkMemory(t, "ferry-install support", s.install(t, "support", "-o", "support.tar.gz").OK().PeakMemory)
	files := harness.Untar(t, filepath.Join(s.Dir, "support.tar.gz"))
	for name, phrase := range phrases {
		if !strings.Contains(files[name], phrase) {
			t.Errorf("%s lacks %q: %.2000s", name, phrase, files[name])
		}
	}
	for name, text := range files {
		if slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(text, secret) }) {
			t.Errorf("%s holds a secret", name)
		}
	}
	return files
}

func TestTheTrailHasEveryEnding(t *testing.T) {
	l := lab.New(t, "master", "worker")
	b := fileBundle(t, twoFiles, map[string]string{"a.bin": "a", "b.bin": "b"})
	s := newSite(l, b)
	s.tail = "[config.core-site]\n\"fs.s3a.secret.key\" = \"S3-HIDDEN\"\n[catalog]\npostgres = \"postgresql://hive@db/hive\"\npassword = \"DB-HIDDEN\"\n"
	s.install(t, "apply", b.tar, "--reason", "first").OK()

	write(t, filepath.Join(b.dir, "b.bin"), noise(3, 16<<20))
	write(t, filepath.Join(b.dir, "bundle.toml"), "name = \"files\"\nversion = \"2\"\n"+twoFiles)
	harness.Bundle(t, b.dir, "build", "--key", "key", "-o", "slow.tar").OK()
	harness.Run(t, l.Admin.Command(t.Context(), "tc", "qdisc", "add", "dev", "eth0", "root", "tbf", "rate", "4mbit", "burst", "64k", "latency", "50ms")).OK()
	underWay := func(reason string, variables ...string) *exec.Cmd {
		cmd := s.command(t, "apply", filepath.Join(b.dir, "slow.tar"), "--reason", reason)
		cmd.Env, cmd.SysProcAttr = append(cmd.Environ(), variables...), &syscall.SysProcAttr{Setpgid: true}
		must(t, cmd.Start())
		eventually(t, time.Minute, func() (bool, any) {
			audit := harness.Run(t, s.command(t, "audit"))
			return strings.Contains(audit.Stdout, "running") && strings.Contains(audit.Stdout, reason), audit
		})
		return cmd
	}
	cmd := underWay("killed")
	must(t, cmd.Process.Kill())
	_ = cmd.Wait()
	eventually(t, time.Minute, func() (bool, any) {
		audit := harness.Run(t, s.command(t, "audit"))
		return strings.Contains(audit.Stdout, "never finished"), audit
	})
	// As a terminal would, the interrupt goes to the whole group, which has the proxies too.
	home := t.TempDir()
	must(t, os.Mkdir(home+"/.ssh", 0o700))
	write(t, home+"/.ssh/config", "ProxyCommand ssh -F "+l.SSHConfig+" -W %h:%p master\n")
	cmd = underWay("given up", "HOME="+home)
	must(t, cmd.Process.Signal(syscall.SIGSTOP))
	s.install(t, "stop", "--reason", "second admin").Expect(1, "is being changed by")
	must(t, errors.Join(syscall.Kill(-cmd.Process.Pid, syscall.SIGINT), cmd.Process.Signal(syscall.SIGCONT)))
	_ = cmd.Wait()

	report := decode[trail.Report](t, s.install(t, "audit", "--json").OK())
	var got []string
	for _, c := range report.Commands {
		got = append(got, c.Reason+": "+string(c.Outcome))
	}
	if want := "first: succeeded, killed: never finished, given up: interrupted, second admin: refused"; strings.Join(got, ", ") != want {
		t.Errorf("the trail has %q, want %s", got, want)
	}
	if logins := report.Commands[0].Logins; len(logins) != 1 || logins[0].User != lab.User || logins[0].As != "root" || logins[0].From != l.Admin.Address {
		t.Errorf("the hosts saw %+v", logins)
	}
	s.root(t, "worker", "cd /opt/ferry/audit/lab; grep -q "+report.Head+" head.json; test ! -e log.jsonl; test $(stat -c %a%U .) = 700root")

	// The master's disk fills in the middle of an entry, which is longer than the rest of any page.
	s.root(t, "master", `cd /opt/ferry; cp -a audit /root/audit; mount -t tmpfs -o size=256k tmpfs audit; cp -a /root/audit/. audit
		! cat /dev/zero >audit/filler`)
	s.install(t, "stop", "--reason", strings.Repeat("é", trail.MaxReason)).Expect(0, "no space left")
	s.install(t, "audit").Expect(0, "worker: holds entries", "éé")
	s.root(t, "master", "cd /opt/ferry/audit; cmp lab/log.jsonl /root/audit/lab/log.jsonl; rm filler")
	s.install(t, "start").OK()
	s.install(t, "audit").Expect(0, "Entries: 10;")

	// A daemon's account leaves links and a file of root's in its log folder.
	s.root(t, "master", `mkdir -p /var/log/ferry/daemon; cd /var/log/ferry/daemon; echo ROOT-HIDDEN >/root/private; echo ROOT-HIDDEN >root.log; chmod 600 root.log
		echo "key S3-HIDDEN or DB-HIDDEN refused" >own.log; ln -s /root/private link.log; ln -s /root folder; chown -h nobody . own.log link.log folder`)
	s.root(t, "worker", "systemctl stop ssh")
	s.support(t, map[string]string{
		"summary.txt": "worker is missing", "cluster.json": "fs.s3a.secret.key", "hosts/master/audit/log.jsonl": report.Head,
		"hosts/master/logs/daemon/own.log": "key ******** or ******** refused", "hosts/master/notes.txt": "root.log: permission denied",
	}, "HIDDEN")
}

func TestSupportOfARunningCluster(t *testing.T) {
	c := shared(t)
	files := c.support(t, map[string]string{
		"summary.txt": "All were collected", "status.json": "worker2", "audit.json": "succeeded",
		"hosts/master/logs/namenode/namenode.log":                        "NameNode",
		"hosts/master/system/journal.txt":                                "ferry-namenode",
		"hosts/worker1/services/datanode/run":                            "DataNode",
		"hosts/worker1/system/etc/systemd/system/ferry-datanode.service": "ExecStart",
		"hosts/worker2/facts.json":                                       "Cores",
		"hosts/edge/current/conf/spark/spark-defaults.conf":              "********",
	}, c.root(t, "edge", "cat /opt/ferry/secret"))
	t.Logf("%d files", len(files))
}
