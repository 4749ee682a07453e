package cluster

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"ferry/internal/jobs"
)

// getDataNodeMetric reads a counter from a worker's DataNode.
func (s *site) getDataNodeMetric(t *testing.T, worker, name string) int {
	t.Helper()
	url := "http://" + s.Host(worker).Address + ":9864/jmx?qry=Hadoop:service=DataNode,name=DataNodeActivity*"
	output := s.root(t, worker, `/opt/ferry/current/bin/python -B -c 'import json, sys, urllib.request
print(json.load(urllib.request.urlopen(sys.argv[1]))["beans"][0][sys.argv[2]])' '`+url+"' "+name)
	value, err := strconv.Atoi(output)
	must(t, err)
	return value
}

func TestClosedFilesAreSyncedAndDeletedOnesGoToTheTrash(t *testing.T) {
	c := shared(t)
	syncCount := c.getDataNodeMetric(t, "worker2", "FsyncCount")
	c.login(t, "edge", "analyst", "mkdir report; echo figures >report/part; hdfs dfs -put report").OK()
	eventually(t, 30*time.Second, func() (bool, any) { // JMX caches metrics for 10 s
		return c.getDataNodeMetric(t, "worker2", "FsyncCount") > syncCount, "the DataNode did not sync a closed file"
	})
	c.login(t, "edge", "analyst", "hdfs dfs -rm -r report; hdfs dfs -cat .Trash/Current/user/analyst/report/part").Expect(0, "figures")
	c.sql(t, "analyst", `create table dropped using parquet as select id from range(101); drop table dropped;
		select 'sum', sum(id) from parquet.`+"\\`/user/analyst/.Trash/Current/user/hive/warehouse/dropped\\`").Expect(0, "sum\t5050")
}

// startWriter appends to one file in HDFS, in small blocks, until stop closes the file and checks that it has every line.
func (s *site) startWriter(t *testing.T) (stop func()) {
	t.Helper()
	writer := s.Host("edge").Login(t.Context(), "analyst", `set -eo pipefail
		{ n=0; while [ ! -e stop ]; do printf '%065535d\n' $n; n=$((n + 1)); sleep 0.2; done; echo $n >written; } | hdfs dfs -Ddfs.blocksize=1m -put - /tmp/stream
		test "$(hdfs dfs -cat /tmp/stream | wc -l)" = "$(cat written)"`)
	var stderr strings.Builder
	writer.Stderr = &stderr
	must(t, writer.Start())
	return func() {
		t.Helper()
		s.root(t, "edge", "touch /home/analyst/stop")
		if err := writer.Wait(); err != nil {
			t.Errorf("an open write failed: %v\n%s", err, &stderr)
		}
	}
}

// The shell's event log and the stream each keep one block open from before the first restart until after the last.
func TestOpenWritesSurviveARoll(t *testing.T) {
	c := shared(t)
	stopWriter := c.startWriter(t)
	sh := c.openShell(t, "analyst")
	id := sh.eval("sc.applicationId")
	sh.eval("(path := sc._jvm.org.apache.hadoop.fs.Path('stream')), (stream := path.getFileSystem(sc._jsc.hadoopConfiguration()).create(path))")
	sh.eval("stream.writeBytes('before,'), stream.hflush()")

	// A DataNode with full disks takes longer to return than the 30 s for which a writer waits by default.
	const delay = "/etc/systemd/system/ferry-datanode.service.d"
	c.root(t, "worker2", "mkdir "+delay+"; printf '[Service]\\nExecStartPre=/bin/sleep 35\\n' >"+delay+"/delay.conf; systemctl daemon-reload")
	before := c.processes(t)
	c.hdfs = "'dfs.datanode.handler.count' = 11"
	result := c.install(t, "apply", "--yes", "--no-smoke")
	c.root(t, "worker2", "rm -r "+delay+"; systemctl daemon-reload")
	result.OK()
	c.requireRestarted(t, before, "worker1/datanode", "worker2/datanode")

	stopWriter()
	sh.eval("stream.writeBytes('after'), stream.close()")
	sh.eval("spark.stop()")
	sh.close()
	c.login(t, "edge", "analyst", "hdfs dfs -cat stream").Expect(0, "before,after")
	for _, job := range decode[jobs.Report](t, c.install(t, "audit", "--jobs", "--json").OK()).Jobs {
		if job.Application == id {
			if job.Outcome == jobs.Died {
				t.Errorf("the event log broke: %+v", job)
			}
			return
		}
	}
	t.Errorf("application %s has no record", id)
}
