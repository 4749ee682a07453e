package cluster

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"ferry/internal/apply"
)

func TestInstallPassesTheSmokeTests(t *testing.T) {
	c := shared(t)
	requireAllPassed(t, c.installed.Smoke, 2)
	for _, worker := range c.installed.Smoke.Hosts {
		if worker.JVMTasks == 0 || worker.PythonTasks == 0 {
			t.Errorf("idle worker: %+v", worker)
		}
	}
	c.install(t, "status").Expect(0, "is healthy", "live DataNodes: 2", "live workers: 2")
}

func TestEachHostHasOnlyWhatItsRolesNeed(t *testing.T) {
	c := shared(t)
	want := []string{
		"edge/firewall", "master/catalog", "master/firewall", "master/history", "master/namenode", "master/secondarynamenode", "master/spark-master",
		"worker1/datanode", "worker1/firewall", "worker1/spark-worker", "worker2/datanode", "worker2/firewall", "worker2/spark-worker",
	}
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(c.processes(t)))); diff != "" {
		t.Error(diff)
	}
	for host, want := range map[string]string{"master": "", "worker1": "python", "edge": "files maven python"} {
		got := c.root(t, host, "echo $(for part in files maven python; do ls /opt/ferry/store | grep -q ^$part- && echo $part; done)")
		if got != want {
			t.Errorf("%s has %q, want %q", host, got, want)
		}
	}
	if sent := c.installed.Hosts; sent[0].SendBytes >= sent[1].SendBytes || sent[1].SendBytes >= sent[3].SendBytes {
		t.Errorf("a master needs less than a worker, and that less than the edge: %+v", sent)
	}
	if got := c.root(t, "worker1", "echo $(ls -d /data[12]/ferry/{hdfs/data/current,shuffle})"); len(strings.Fields(got)) != 4 {
		t.Errorf("blocks and shuffle files are not on both disks: %s", got)
	}
}

func TestDaemonsAreUnprivilegedAndSecretsPrivate(t *testing.T) {
	c := shared(t)
	for unit, account := range map[string]string{"datanode": "ferry-hdfs", "spark-worker": "ferry-spark"} {
		got := c.root(t, "worker2", "cd /proc/$(systemctl show --value -p MainPID ferry-"+unit+"); stat -c %U .; grep 'open files' limits | tr -s ' ' | cut -d' ' -f4")
		if user, files, _ := strings.Cut(got, "\n"); user != account || len(files) < 5 {
			t.Errorf("%s runs as %s with %s open files", unit, user, files)
		}
	}
	secret := c.root(t, "master", "cat /opt/ferry/secret")
	for _, host := range c.Hosts {
		if writable := c.root(t, host.Name, `cd /opt/ferry; find store/ state.json ferry-install ! -type l \( ! -user root -o -perm /022 \)`); writable != "" {
			t.Errorf("%s: accounts other than root can write:\n%s", host.Name, writable)
		}
		exposed := slices.Concat(
			c.findReadable(t, host.Name, "-u nobody", secret, "/opt/ferry/store/{release,spark-master,spark-worker,history}-* /etc/systemd/system /var/log/ferry"),
			c.findReadable(t, host.Name, "-u root", secret, "/proc/[0-9]*/cmdline /var/log/ferry"))
		if len(exposed) > 0 {
			t.Errorf("%s shows the secret in %v", host.Name, exposed)
		}
	}
	c.requireDenied(t, "worker2", "ferry-spark", "/var/lib/ferry/hdfs/data")
}

func TestSecondApplyChangesNothing(t *testing.T) {
	c := shared(t)
	fingerprint := func() (all []string) {
		for _, host := range c.Hosts {
			all = append(all, c.root(t, host.Name, "find /opt/ferry /etc/systemd/system /etc/profile.d /etc/passwd -path /opt/ferry/tmp -prune -o -printf '%p %i %C@\\n' | sha256sum"))
		}
		return all
	}
	files, processes := fingerprint(), c.processes(t)
	for _, args := range [][]string{{"apply", "--json", realBundle(t).tar}, {"apply", "--json"}} {
		if result := decode[apply.Result](t, c.install(t, args...).OK()); result.Changed || result.Smoke != nil {
			t.Errorf("%v did something: %+v", args, result)
		}
	}
	if diff := cmp.Diff(files, fingerprint()) + cmp.Diff(processes, c.processes(t)); diff != "" {
		t.Error(diff)
	}
}

func TestUsersHaveWorkingCommands(t *testing.T) {
	c := shared(t)
	for name, test := range map[string]struct{ script, want string }{
		"hdfs":        {"echo kept >note; hdfs dfs -put note; hdfs dfs -appendToFile note note; hdfs dfs -cat /user/analyst/note; hdfs dfs -stat '%u %r' note", "kept\nkept\nanalyst 2\n"},
		"pyspark":     {`echo 'print("sum", sc.range(101).map(lambda n: n).sum())' | PYSPARK_DRIVER_PYTHON_OPTS=-i pyspark --total-executor-cores 1`, "sum 5050"},
		"spark-shell": {`echo 'println("sum " + sc.range(0, 101).map(_ * 2).sum)' | spark-shell --total-executor-cores 1`, "sum 10100.0"},
		"spark-sql":   {`spark-sql --total-executor-cores 1 -e 'create table t using parquet as select id from range(101); select "sum", sum(id) from t'`, "sum\t5050"},
		"pip":         {"python -m venv own; own/bin/pip install --quiet --no-compile pytz; own/bin/python -c 'import pytz; print(pytz.utc)'", "UTC\n"},
		"file":        {"cat /opt/ferry/current/files/model.txt", "weights"},
	} {
		t.Run(name, func(t *testing.T) { c.login(t, "edge", "analyst", quickJVMs+test.script).Expect(0, test.want) })
	}
	c.root(t, "master", "grep -q 'ugi=analyst.*cmd=append.*/user/analyst/note' /var/log/ferry/namenode/namenode.log.audit")
	t.Run("history", func(t *testing.T) {
		c.login(t, "edge", "analyst", "hdfs dfs -ls /spark/events").Expect(0, "analyst", ".zstd")
		eventually(t, time.Minute, func() (bool, any) {
			page := c.login(t, "edge", "analyst", `python -c 'import urllib.request as r; print(r.urlopen("http://`+c.Host("master").Address+`:18080/api/v1/applications").read())'`)
			return strings.Contains(page.Stdout, `"sparkUser" : "analyst"`), page
		})
	})
	t.Run("not a member", func(t *testing.T) {
		must(t, c.Host("edge").AddUser(t.Context(), "visitor"))
		c.login(t, "edge", "visitor", "/opt/ferry/current/bin/spark-submit --version").Expect(1, "usermod -aG "+usersGroup+" visitor")
	})
}
