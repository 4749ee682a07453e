//go:build matrix

package cluster

import (
	"fmt"
	"os/exec"
	"testing"

	"ferry/test/harness"
	"ferry/test/lab"
)

// releasedBundle is locked, built and signed by the released ferry-bundle.
var releasedBundle = once(func(t *testing.T) *bundle {
	directory := lastingDir(t)
	write(t, directory+"/bundle.toml", fmt.Sprintf(stackManifest, 2, stacks[1].spark, stacks[1].hadoop, stacks[1].wheels))
	cmd := exec.CommandContext(t.Context(), "bash", "-ec", `"$0" keygen --out key; "$0" build --key key -o bundle.tar`, harness.ReleasedBinaries(t)+"/ferry-bundle")
	cmd.Dir = directory
	harness.Run(t, cmd).OK()
	return &bundle{directory, directory + "/bundle.tar", directory + "/allowed_signers"}
})

// installReleased has the released Ferry install one master, one worker and an edge, and stores files and tables there.
// The other hosts are left out of cluster.toml. It returns a check of the tables and one of the files.
func installReleased(t *testing.T, tail string, otherHosts ...string) (s *site, checkTables, checkFiles func()) {
	t.Helper()
	b := releasedBundle(t)
	s = newSite(lab.New(t, append([]string{"master1", "worker1", "edge"}, otherHosts...)...), b)
	s.keepLogs(t)
	s.people, s.tail, s.installer = analyst, tail, harness.ReleasedBinaries(t)+"/ferry-install"
	for _, name := range otherHosts {
		s.entries[name] = omitted
	}
	s.install(t, "apply", b.tar, "--no-smoke").OK()
	s.installer = ""
	s.sql(t, "analyst", `create database shop; create table shop.sales using parquet partitioned by (p) as select id, id % 2 as p from range(101);
		create table shop.stock stored as parquet as select id from range(11)`).OK()
	return s, func() {
		t.Helper()
		s.sql(t, "analyst", `insert into shop.sales values (0, 1), (0, 2); insert into shop.stock values (0);
			create table shop.later using parquet as select 1 as id;
			select 'sums', (select sum(id) from shop.sales), (select sum(id) from shop.stock), (select sum(id) from shop.later);
			drop table shop.later`).Expect(0, "sums\t5050\t55\t1")
	}, s.keepFiles(t, "before")
}

// streamScript copies the files in "input" that it has not yet seen, and prints the number of rows that its sink has.
const streamScript = quickJVMs + `cat >stream.py <<'END'
from pyspark.sql import SparkSession
spark = SparkSession.builder.getOrCreate()
spark.readStream.text("input").writeStream.trigger(availableNow=True).option("checkpointLocation", "checkpoint").start("sink").awaitTermination()
print("rows", len(spark.read.parquet("sink").collect()))
END
spark-submit --master local stream.py`

func TestAReleasedClusterIsUpgradedAndGrown(t *testing.T) {
	s, checkTables, checkFiles := installReleased(t, "", "master2", "worker2", "worker3")
	s.login(t, "edge", "analyst", `mkdir -p input 'names/a;b+c=10%3A00#é?'; echo row >input/1; cp input/1 names/*/
		hdfs dfs -put input names .`+"\n"+streamScript).Expect(0, "rows 1")

	s.install(t, "apply", "--yes", "--no-smoke").OK()
	s.install(t, "apply", "--no-smoke").Expect(0, "Nothing changed")
	s.install(t, "status", "--deep").OK()
	s.login(t, "edge", "analyst", "hdfs dfs -touchz deleted; hdfs dfs -rm deleted; hdfs dfs -ls .Trash/Current/user/analyst/deleted").OK()

	clear(s.entries)
	s.install(t, "apply", "--yes", "--no-smoke").Expect(0, "raised to 3 replicas")
	s.login(t, "edge", "analyst", `echo factors $(hdfs dfs -ls -R . /user/hive | awk '/^-/ {print $2}' | sort -u).`).Expect(0, "factors 3.")
	s.install(t, "failover", "master2").OK()
	checkTables()
	s.login(t, "edge", "analyst", streamScript).Expect(0, "rows 1")
	s.root(t, "master2", "runuser -u ferry-hdfs -- bash -ec 'cd /opt/ferry/current/bin; ./hdfs balancer; ./hdfs fsck hdfs://"+s.Host("master1").Address+":8020/user; ./hdfs haadmin -getAllServiceState'")
	eventually(t, patience, func() (bool, any) {
		hdfs := s.status(t).HDFS
		return hdfs.ShortBlocks == 0, hdfs
	})

	s.hdfs = "'dfs.datanode.handler.count' = 11"
	s.install(t, "apply", "--yes", "--no-smoke").Expect(0, "Restarting worker1, worker2 (2 of 3 workers)")
	s.login(t, "edge", "analyst", "echo row | hdfs dfs -Ddfs.replication=2 -put - twice").OK()
	s.hdfs, s.people = "", analyst+"groups = ['shop']" // which each NameNode is told through its own address
	s.install(t, "apply", "--yes", "--no-smoke").Expect(0, "Restarting worker1 (1 of 3 workers)")
	s.login(t, "edge", "analyst", "hdfs dfs -stat 'factor %r' twice; hdfs groups").Expect(0, "factor 2", "shop")

	must(t, s.Host("worker1").Crash(t.Context()))
	checkFiles()
}

// Clients accept no alias with another port than 8020, so the catalog rewrites its locations.
func TestTablesOnAnotherPortSurviveASecondMaster(t *testing.T) {
	s, checkTables, checkFiles := installReleased(t, "[ports]\nnamenode = 9000\n", "master2")
	clear(s.entries)
	s.install(t, "apply", "--yes", "--no-smoke").OK()
	s.install(t, "failover", "master2").OK()
	checkTables()
	checkFiles()
	s.install(t, "uninstall", "--purge-data", "lab").OK()
	s.root(t, "master1", "test ! -e /var/lib/ferry")
}
