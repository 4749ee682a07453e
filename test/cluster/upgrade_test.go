//go:build matrix

package cluster

import (
	"bufio"
	"strings"
	"testing"

	"ferry/internal/apply"
	"ferry/internal/smoke"
	"ferry/test/lab"
)

func lineSite(t *testing.T, hosts ...string) (*site, *line) {
	t.Helper()
	l := releases(t)
	s := newSite(lab.New(t, hosts...), l.bundle)
	s.people = analyst
	s.keepLogs(t)
	return s, l
}

func requirePassed(t *testing.T, report *smoke.Report, names ...string) {
	t.Helper()
	for _, name := range names {
		if report == nil || !strings.Contains(passedTests(report), " "+name+" ") {
			t.Fatalf("%s did not pass: %+v", name, report)
		}
	}
}

func passedTests(report *smoke.Report) string {
	names := " "
	for _, test := range report.Tests {
		if test.Status == smoke.Passed {
			names += test.Name + " "
		}
	}
	return names
}

func TestSparkIsUpgradedAndRolledBack(t *testing.T) {
	s, l := lineSite(t, "master", "worker1", "worker2", "edge")
	s.tail = "[config.spark-defaults]\n'spark.sql.shuffle.partitions' = 3\n"
	s.install(t, "apply", l.full(1), "--no-smoke").OK()
	checkFiles := s.keepFiles(t, "before")
	job := s.openShell(t, "analyst")
	job.eval("spark.sql('create table kept using parquet as select id from range(101)')")

	before := s.processes(t)
	s.tail = "[config.spark-defaults]\n'spark.sql.shuffle.partitions' = 5\n[upgrade]\nkeep_releases = 2\n" +
		"[[smoke]]\nname = 'read-kept'\nuser = 'analyst'\nsql = 'select assert_true(sum(id) = 5050) from kept'\n"
	s.install(t, "plan", l.delta(2)).Expect(0, "+spark.sql.shuffle.partitions 5", "Wait for running jobs", "restart spark-worker")
	s.install(t, "apply", l.delta(2)).Expect(2, "--yes")
	s.install(t, "apply", l.delta(2), "--yes", "--wait", "2s").Expect(1, `"PySparkShell", of analyst`, "still has stack 1")
	s.requireRestarted(t, before)

	upgrade := s.command(t, "apply", l.delta(2), "--yes")
	var output strings.Builder
	upgrade.Stdout = &output
	progress, err := upgrade.StderrPipe()
	must(t, err)
	must(t, upgrade.Start())
	for lines := bufio.NewScanner(progress); lines.Scan(); {
		if t.Log(lines.Text()); strings.HasPrefix(lines.Text(), "Waiting up to") {
			if got := job.eval("sc.range(5).map(lambda n: __import__('pyspark').__version__).distinct().collect()"); got != "['3.5.5']" {
				t.Errorf("the job that holds up the upgrade ran on %s", got)
			}
			job.close()
		}
	}
	if err := upgrade.Wait(); err != nil || !strings.Contains(output.String(), "site:read-kept") {
		t.Fatalf("%v\n%s", err, &output)
	}
	s.requireRelease(t, 2)
	s.requireRestarted(t, before, "master/catalog", "master/history", "master/spark-master", "worker1/spark-worker", "worker2/spark-worker")
	if backups := s.backups(t, "upgrade"); len(backups) != 1 {
		t.Errorf("the backups before upgrades are %v", backups)
	}
	checkLater := s.keepFiles(t, "after")

	s.install(t, "apply", l.full(1), "--yes").Expect(4, "is older")
	s.install(t, "rollback", "--yes", "--no-smoke").Expect(0, "back at stack 1", "restore the [config] tables")
	s.requireRelease(t, 1)
	job = s.openShell(t, "analyst")
	if got := job.eval("spark.version, spark.conf.get('spark.sql.shuffle.partitions'), spark.table('kept').count()"); got != "3.5.5 3 101" {
		t.Errorf("after the rollback: %s", got)
	}
	checkFiles()
	checkLater()

	// A job of the site's that fails stops the upgrade, which says how to go back.
	s.tail += "[[smoke]]\nname = 'broken'\ncommand = 'hdfs dfs -ls /absent'\n"
	s.install(t, "apply", l.full(2), "--yes", "--interrupt-jobs").Expect(1, "site:broken", "/absent", "To go back to stack 1")
	s.install(t, "audit").Expect(0, "rollback", "failed")
}

func TestANewWheelDisturbsNoJobAndADeadWorkerCatchesUp(t *testing.T) {
	s, l := lineSite(t, "master", "worker1", "worker2", "edge")
	s.tail = "[upgrade]\nkeep_releases = 1\n"
	s.install(t, "apply", l.full(2), "--no-smoke").OK()
	checkFiles := s.keepFiles(t, "before")
	hasIDNA := "sc.range(4, numSlices=4).map(lambda n: bool(__import__('importlib.util').util.find_spec('idna'))).distinct().collect()"
	old := s.openShell(t, "analyst")
	old.eval(hasIDNA)

	before := s.processes(t)
	requirePassed(t, decode[apply.Result](t, s.install(t, "apply", l.delta(3), "--json").OK()).Smoke, "pi-jvm", "pi-python", "catalog")
	s.requireRestarted(t, before)
	if got := old.eval(hasIDNA); got != "[False]" {
		t.Errorf("the running job's Python changed under it: %s", got)
	}
	environments := func() string { return s.root(t, "worker1", "ls -d /opt/ferry/store/environment-*/lib | wc -l") }
	inUse := environments()
	old.close()
	s.install(t, "apply", "--no-smoke").Expect(0, "pruned: 1")
	if idle := environments(); inUse != "2" || idle != "1" {
		t.Errorf("a worker had %s environments while the old one was in use, and %s afterwards", inUse, idle)
	}

	must(t, s.Host("worker2").Crash(t.Context()))
	s.install(t, "apply", l.delta(4), "--no-smoke").Expect(1, "all other hosts are done", "worker2")
	must(t, s.Host("worker2").Boot(t.Context()))
	eventually(t, patience, func() (bool, any) {
		log := s.root(t, "worker2", "tac /var/log/ferry/spark-worker/spark-worker.log | sed '/Starting Spark worker/q'")
		return strings.Contains(log, "Retrying connection to master"), log
	})
	status := s.status(t)
	if status.Healthy || len(status.Scheduler.Live) != 1 || s.releaseOf(t, "worker2") != 3 || s.releaseOf(t, "worker1") != 4 {
		t.Fatalf("the worker that missed a wheel is not shut out: %+v", status.Scheduler)
	}
	s.install(t, "status").Expect(1, "worker2: it missed a change")
	s.install(t, "apply", "--no-smoke").OK()
	s.requireRelease(t, 4)
	job := s.openShell(t, "analyst")
	job.fillCluster(2)
	if got := job.eval("sc.range(4, numSlices=4).map(lambda n: __import__('toolz').first([n])).sum()"); got != "6" {
		t.Error(got)
	}
	checkFiles()
}

// checkHadoopUpgrade goes from release 4 to 5, back, and forward again for good.
func (s *site) checkHadoopUpgrade(t *testing.T, l *line, during func()) {
	t.Helper()
	checkFiles, checkDeleted := s.keepFiles(t, "before"), s.keepFiles(t, "deleted")
	layout := func() string {
		return s.root(t, s.Hosts[0].Name, "grep -h layoutVersion /var/lib/ferry/hdfs/name/current/VERSION")
	}
	first := layout()
	s.install(t, "apply", l.delta(5), "--yes", "--no-smoke").Expect(0, "finalize", "(1 of 2 workers)")
	s.requireRelease(t, 5)
	during()
	checkFiles()
	s.login(t, "edge", "analyst", "hdfs dfs -rm -r -skipTrash deleted; echo new | hdfs dfs -put - discarded").OK()
	s.install(t, "status").Expect(0, "is not final")
	s.install(t, "uninstall", "--yes").Expect(4, "between two versions")
	s.install(t, "remove", "worker2").Expect(4, "is not final")

	s.install(t, "rollback", "--yes").Expect(2, "DISCARDS EVERY WRITE", "--discard-writes")
	s.install(t, "rollback", "--discard-writes", "--no-smoke").OK()
	s.requireRelease(t, 4)
	checkFiles()
	checkDeleted()
	s.login(t, "edge", "analyst", "hdfs dfs -ls discarded").Expect(1, "No such file")
	s.keepFiles(t, "renumbered")() // these blocks get the numbers of the discarded ones
	if got := layout(); got != first {
		t.Errorf("after the rollback the layout is %s, and it was %s", got, first)
	}
}

func TestHadoopIsUpgradedRolledBackAndFinalized(t *testing.T) {
	s, l := lineSite(t, "master", "worker1", "worker2", "edge")
	s.install(t, "apply", l.full(4), "--no-smoke").OK()
	s.checkHadoopUpgrade(t, l, func() { s.sql(t, "analyst", "create table discarded (n int) using parquet").OK() })
	if tables := s.sql(t, "analyst", "show tables").OK().Stdout; strings.Contains(tables, "discarded") {
		t.Errorf("the catalog did not go back with HDFS: %s", tables)
	}

	checkFiles := s.keepFiles(t, "between")
	s.install(t, "stop").OK()
	requirePassed(t, decode[apply.Result](t, s.install(t, "apply", l.full(5), "--yes", "--json").OK()).Smoke, "groupby", "catalog")
	before := s.processes(t)
	s.install(t, "finalize").Expect(2, "--yes")
	s.install(t, "finalize", "--yes").Expect(0, "is final")
	s.requireRestarted(t, before)
	s.install(t, "rollback", "--discard-writes").Expect(4, "is final under Hadoop 3.5.0")

	// The data outlives an uninstall, but not a purge.
	s.top = "prefix = '/opt/other'"
	s.install(t, "uninstall", "--purge-data", "lab").Expect(4, "another prefix")
	s.top = ""
	s.install(t, "uninstall", "--yes").OK()
	for _, host := range s.Hosts {
		if left := s.root(t, host.Name, "ls -d /opt/ferry/{store,current,secret} /etc/systemd/system/ferry-* /usr/bin/spark-* 2>/dev/null || true; nft list tables; pgrep -a java || true"); left != "" {
			t.Errorf("%s still has %s", host.Name, left)
		}
	}
	s.install(t, "apply", l.full(5), "--no-smoke").OK()
	checkFiles()
	s.install(t, "uninstall", "--purge-data").Expect(2, "--purge-data lab")
	s.install(t, "uninstall", "--purge-data", "lab").OK()
	s.root(t, "worker1", "test ! -e /var/lib/ferry -a ! -e /var/log/ferry")
	s.install(t, "audit").Expect(0, "finalize", "uninstall")
}

func TestHadoopRollsOverTwoMastersWithoutAPause(t *testing.T) {
	s, l := lineSite(t, "master1", "master2", "worker1", "worker2", "edge")
	s.top = "scheduler = 'yarn'"
	s.tail, _ = s.startPostgres(t)
	s.keepLogs(t) // again, while the password's file is still there
	s.install(t, "apply", l.full(4), "--no-smoke").OK()
	s.checkHadoopUpgrade(t, l, s.startWriter(t))

	// With PostgreSQL, the catalog outlives a master.
	s.sql(t, "analyst", "create table kept using parquet as select id from range(101)").OK()
	s.install(t, "failover", "master2").OK()
	must(t, s.Host("master1").Crash(t.Context()))
	s.sql(t, "analyst", "select sum(id) from kept").Expect(0, "5050")
}
