package cluster

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ferry/internal/apply"
)

func TestPlanShowsAChangeOnceAndWithoutItsSecret(t *testing.T) {
	s := *shared(t).site
	s.hdfs = "\"dfs.datanode.handler.count\" = 17\n\"dfs.datanode.site.password\" = \"hunter2\"\n"
	secret := s.root(t, "master", "cat /opt/ferry/secret")
	for _, format := range []string{"--json=false", "--json"} {
		shown := s.install(t, "plan", format).Expect(0, "+    <value>17</value>", "+    <value>********</value>", "services/datanode/hdfs-site.xml")
		if strings.Contains(shown.Stdout, "hunter2") || strings.Contains(shown.Stdout, secret) {
			t.Errorf("a secret shows in %s", shown)
		}
		if format != "--json" {
			shown.Expect(0, "On worker1, worker2:\n  change  services/datanode/", "restart datanode")
		}
	}
}

func TestTamperingIsNamedExactlyAndRepaired(t *testing.T) {
	c := shared(t)
	// Root leaves bytecode in the trees, which is no drift.
	c.root(t, "edge", `/opt/ferry/current/bin/python -O -c 'import json, pyspark.sql'; test -d /opt/ferry/current/spark/python/pyspark/__pycache__`)
	const tools = `cd -P /opt/ferry/current; say() { echo "$1 $(realpath -m "$(dirname "$2")")/$(basename "$2")"; }` + "\n"
	want := map[string][]string{}
	for host, script := range map[string]string{
		"edge": `f=$(ls python/lib/python3*/site-packages/numpy/__pycache__/version.cpython-311.pyc); cp "${f/version/__init__}" $f; say changed $f
			f=spark/python/pyspark/__pycache__/planted.cpython-311.pyc; echo x >$f; say added $f
			f=spark/bin/spark-class; chown analyst $f; say changed $f
			f=spark/bin/beeline; rm $f; say missing $f
			f=spark/bin/load-spark-env.sh; ln -sf /tmp/env.sh $f; say changed $f
			f=/usr/bin/spark-sql; echo 'exit 1' >$f; say changed $f
			f=conf/spark/spark-defaults.conf; echo spark.by.hand 1 >>$f; say changed $f`,
		"worker1": `f=$(ls -S /opt/ferry/blobs/* | head -1); printf ferry | dd of=$f bs=1 seek=1000000 conv=notrunc status=none; say changed $f
			f=/etc/systemd/system/multi-user.target.wants/ferry-spark-worker.service; rm $f; say missing $f`,
		"worker2": `f=/etc/systemd/system/ferry-datanode.service.d; mkdir $f; say added $f; printf '[Service]\nNice=5\n' >$f/nice.conf; say added $f/nice.conf`,
	} {
		want[host] = slices.Sorted(strings.SplitSeq(c.root(t, host, tools+script), "\n"))
	}
	result := c.install(t, "status", "--deep", "--json").Expect(4)
	got := map[string][]string{}
	for _, host := range decode[struct{ Drift apply.Drift }](t, result).Drift.Hosts {
		for _, file := range host.Files {
			got[host.Name] = append(got[host.Name], string(file.Kind)+" "+file.Path)
		}
		if slices.Sort(got[host.Name]); host.Pending != "" || host.Unchecked != nil {
			t.Errorf("%s: pending %q, unchecked %v", host.Name, host.Pending, host.Unchecked)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	before := c.processes(t)
	c.install(t, "apply", "--repair", "--yes", "--no-smoke").OK()
	restarted := c.processes(t)
	maps.DeleteFunc(restarted, func(name, process string) bool { return before[name] == process })
	if len(restarted) != 1 || restarted["worker2/datanode"] == "" {
		t.Errorf("the repair restarted %v", restarted)
	}
	c.root(t, "edge", `cd /opt/ferry/current; test -x spark/bin/beeline; test ! -L spark/bin/load-spark-env.sh; test -O spark/bin/spark-class; grep -q /opt/ferry /usr/bin/spark-sql
		test "$(stat -c '%a %G' conf/spark/spark-defaults.conf)" = "640 ferry-users"; test -z "$(grep by.hand conf/spark/spark-defaults.conf)"
		grep -rq by.hand /opt/ferry/kept; test -z "$(find /opt/ferry/kept -perm /077 ! -type l)"; test ! -e /opt/ferry/store/.reference`)
	c.root(t, "worker1", "systemctl is-enabled ferry-spark-worker")
	c.root(t, "worker2", `test "$(systemctl show --value -p Nice ferry-datanode)" = 0`)
	c.install(t, "status").OK()
}
