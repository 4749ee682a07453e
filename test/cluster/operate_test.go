package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ferry/internal/smoke"
	"ferry/test/harness"
)

func TestSmokeNamesAStoppedWorker(t *testing.T) {
	c := shared(t)
	c.root(t, "worker2", "systemctl stop ferry-spark-worker")
	c.install(t, "status").Expect(1, "worker2: not running: spark-worker")
	report := decode[smoke.Report](t, c.install(t, "smoke", "--json").Expect(1, "worker2 ran no task"))
	for _, test := range report.Tests {
		if failed := test.Status == smoke.Failed; failed != (test.Name == "workers") {
			t.Errorf("%+v", test)
		}
	}
	c.install(t, "start").OK()
	c.install(t, "status").OK()
}

func TestSmokeShowsTheFirstExceptionAndTheLog(t *testing.T) {
	c := shared(t)
	admin := "runuser -u ferry-hdfs -- /opt/ferry/current/bin/hdfs dfsadmin -safemode "
	c.root(t, "master", admin+"enter")
	defer c.root(t, "master", admin+"leave")
	c.install(t, "smoke", "--junit").Expect(1, "SafeModeException", "/var/log/ferry/smoke/jvm.log", "/var/log/ferry/smoke/python.log", "<failure message=")
}

func TestAnInterruptedSmokeTestLeavesNothingInHDFS(t *testing.T) {
	c := shared(t)
	left := func() string {
		return c.root(t, "master", "runuser -u ferry-hdfs -- /opt/ferry/current/bin/hdfs dfs -ls /tmp")
	}
	cmd := c.command(t, "smoke", "--size", "4GiB")
	must(t, cmd.Start())
	eventually(t, 3*time.Minute, func() (bool, any) { found := left(); return strings.Contains(found, "ferry-smoke"), found })
	must(t, cmd.Process.Signal(os.Interrupt))
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Error(err)
	}
	if found := left(); strings.Contains(found, "ferry-smoke") {
		t.Errorf("HDFS still has:\n%s", found)
	}
}

func TestAConfigChangeRestartsOnlyItsReaders(t *testing.T) {
	c := shared(t)
	before := c.processes(t)
	c.tail = "[config.spark-defaults]\n\"spark.sql.shuffle.partitions\" = 6\n"
	c.install(t, "apply", "--no-smoke").OK()
	c.login(t, "edge", "analyst", "cat $SPARK_CONF_DIR/spark-defaults.conf").Expect(0, "spark.sql.shuffle.partitions 6\n")

	c.entries["worker2"] = "[host.config.spark-defaults]\n\"spark.worker.cleanup.interval\" = 60"
	c.install(t, "apply", "--no-smoke").Expect(2, "worker2: spark-worker", "--yes")
	c.requireRestarted(t, before)
	c.install(t, "apply", "--no-smoke", "--yes").OK()
	c.requireRestarted(t, before, "worker2/spark-worker")
}

func TestDataOutlivesAStop(t *testing.T) {
	c := shared(t)
	checkFile := c.keepFile(t)
	c.install(t, "stop").OK()
	c.install(t, "status").Expect(1, "the cluster is stopped")
	for name, process := range c.processes(t) {
		if stopped := strings.HasPrefix(process, "0 "); stopped == strings.HasSuffix(name, "/firewall") {
			t.Errorf("after stop, %s has process %s", name, process)
		}
	}

	// With the namespace gone, formatting would orphan the blocks on the workers.
	c.root(t, "master", "cd /var/lib/ferry/hdfs; mv name name.away")
	c.install(t, "apply").Expect(4, "formatting would orphan", "worker1:/data1/ferry/hdfs/data")
	c.root(t, "master", "cd /var/lib/ferry/hdfs; test ! -e name; mv name.away name")

	c.install(t, "start").OK()
	checkFile()
}

func TestAWheelThatAbortsIsNamedWithThePageSize(t *testing.T) {
	c := shared(t)
	job, err := os.ReadFile(filepath.Join(harness.Root(t), "internal/smoke/smoke.py"))
	must(t, err)
	write(t, c.Host("edge").Path("/home/analyst/smoke.py"), string(job))
	c.login(t, "edge", "analyst", `echo 'import os; os.write(2, b"Unsupported system page size"); os.abort()' >aborts.py
		NM_HOST=here python -c 'import smoke; print(smoke.import_all(["json", "aborts", "os"]))'`).
		Expect(0, fmt.Sprintf("aborts: Unsupported system page size (page size %d)", os.Getpagesize()))
}
