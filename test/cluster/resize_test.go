//go:build matrix

package cluster

import (
	"testing"
	"time"
)

const patience = 3 * time.Minute

func TestAWorkerIsAddedAndAnotherRemoved(t *testing.T) {
	for _, scheduler := range []string{"standalone", "yarn"} {
		t.Run(scheduler, func(t *testing.T) {
			s, l := lineSite(t, "master", "worker1", "worker2", "worker3", "edge")
			s.top, s.entries["worker3"] = "scheduler = '"+scheduler+"'", omitted
			s.install(t, "apply", l.full(2), "--no-smoke").OK()
			checkFiles := s.keepFiles(t, "before")
			// Some of these blocks are on the leaving worker alone.
			s.login(t, "edge", "analyst", "head -c 12000000 /dev/urandom >single; hdfs dfs -Ddfs.replication=1 -Ddfs.blocksize=1m -put single").OK()

			before := s.processes(t)
			s.entries["worker3"] = ""
			s.install(t, "apply", "--no-smoke").OK()
			s.requireRestarted(t, before)
			s.requireRelease(t, 2)
			checkLater := s.keepFiles(t, "after")
			job := s.openShell(t, "analyst")
			job.fillCluster(3)
			job.eval("spark.range(3, numPartitions=3).write.saveAsTable('mine')")
			s.login(t, "edge", "analyst", "echo owners $(hdfs dfs -ls -R /user/hive/warehouse | tr -s ' ' | cut -d' ' -f3 | sort -u).").Expect(0, "owners analyst.")
			job.awaitReleased()
			job.close()

			s.entries["worker1"] = omitted
			s.install(t, "apply", "--yes").Expect(4, "ferry-install remove worker1")
			s.entries["worker1"] = ""
			s.install(t, "remove", "master").Expect(2, "is a master")
			s.install(t, "remove", "worker1").Expect(4, "keeps 3 copies", `"dfs.replication" = 2`)
			s.hdfs = "'dfs.replication' = 2"
			jvmCount := s.countJVMs(t, "worker1")
			s.install(t, "remove", "worker1", "--yes").OK()
			if remaining := s.countJVMs(t, "worker1"); jvmCount < 2 || remaining != 0 {
				t.Errorf("worker1 ran %d JVMs before its removal and %d after", jvmCount, remaining)
			}
			s.root(t, "worker1", "test ! -e /opt/ferry/store; find /var/lib/ferry/hdfs/data -name 'blk_*' | grep -q .")
			s.install(t, "remove", "worker1", "--purge-data", "--yes").OK()
			s.root(t, "worker1", "test ! -e /var/lib/ferry -a ! -e /var/log/ferry")
			if open := openPorts(t, s.Host("worker1").Node, s.Host("master").Address, "8020"); len(open) > 0 {
				t.Error("the removed worker still reaches the NameNode")
			}
			must(t, s.Host("worker1").Crash(t.Context()))
			s.install(t, "apply", "--no-smoke").Expect(0, "Nothing changed", "delete it from cluster.toml")
			s.entries["worker1"] = omitted
			s.install(t, "apply", "--no-smoke").OK()
			eventually(t, patience, func() (bool, any) { // Spark's master takes a minute to give a silent worker up
				status := s.status(t)
				return status.Healthy && len(status.HDFS.Live) == 2 && len(status.Scheduler.Live) == 2, status
			})
			checkFiles()
			checkLater()
			s.login(t, "edge", "analyst", "hdfs dfs -cat single | cmp - single").OK()
		})
	}
}

func TestADeadWorkerIsRemovedUnlessItHasTheOnlyCopy(t *testing.T) {
	s, l := lineSite(t, "master", "worker1", "worker2", "worker3", "edge")
	// HDFS gives a silent DataNode up after half a minute instead of ten.
	s.hdfs = "'dfs.replication' = 2\n'dfs.namenode.heartbeat.recheck-interval' = 1000"
	s.install(t, "apply", l.full(2), "--no-smoke").OK()
	checkFiles := s.keepFiles(t, "before")
	s.login(t, "edge", "analyst", "head -c 40000000 /dev/urandom | hdfs dfs -Ddfs.replication=1 -Ddfs.blocksize=1m -put - single").OK()
	must(t, s.Host("worker3").Crash(t.Context()))
	s.install(t, "remove", "worker3").Expect(4, "no copy on a live worker")
	s.login(t, "edge", "analyst", "hdfs dfs -rm -skipTrash single").OK()
	s.install(t, "remove", "worker3").OK()
	s.install(t, "status").Expect(0, "live DataNodes: 2")
	must(t, s.Host("worker2").Crash(t.Context()))
	checkFiles() // from the one worker that is left, which therefore got a copy of each block
}

func TestABadSettingStopsTheRollAtItsFirstWorker(t *testing.T) {
	s, l := lineSite(t, "master", "worker1", "worker2", "edge")
	s.install(t, "apply", l.full(2), "--no-smoke").OK()
	checkFiles, before := s.keepFiles(t, "before"), s.processes(t)
	s.hdfs = "'dfs.datanode.handler.count' = 'many'"
	s.install(t, "apply", "--yes").Expect(1, "worker1: datanode did not start", "NumberFormatException", "still run as before: 1", "restore cluster.toml")
	s.install(t, "apply", "--yes").Expect(1, "worker1: datanode did not start")
	s.requireRestarted(t, before, "worker1/datanode")
	checkFiles()
	s.hdfs = ""
	s.install(t, "apply", "--yes", "--no-smoke").OK()
	s.requireRestarted(t, before, "worker1/datanode")
	s.requireRelease(t, 2)
}
