package cluster

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"ferry/internal/apply"
	"ferry/test/harness"
	"ferry/test/lab"
)

// cluster is a site with the real bundle running.
type cluster struct {
	*site
	installed apply.Result
}

// shared is the cluster that most tests use. Each leaves it healthy. Its edge has a user, analyst.
// A test edits its own copy of cluster.toml, and the original is applied again when it ends.
func shared(t *testing.T) *cluster {
	t.Helper()
	original := sharedCluster(t)
	edited := *original.site
	edited.entries = maps.Clone(original.entries)
	t.Cleanup(func() {
		if edited.clusterFile() != original.clusterFile() {
			harness.Run(t, original.commandContext(context.WithoutCancel(t.Context()), t, "apply", "--yes", "--no-smoke")).OK()
		}
	})
	edited.keepLogs(t)
	return &cluster{&edited, original.installed}
}

var sharedCluster = once(func(t *testing.T) *cluster {
	b := realBundle(t)
	lab.Need(t)
	l, err := lab.Start(context.WithoutCancel(t.Context()), "master", "worker1", "worker2", "edge")
	must(t, err)
	atExit = append(atExit, func() { _ = l.Close() })
	c := &cluster{site: newSite(l, b)}
	c.entries["worker1"] = `data_dirs = ["/data1", "/data2"]`
	for _, host := range l.Hosts {
		if found := c.root(t, host.Name, "command -v java python python3 || true; grep -v '^Iface' /proc/net/route | cut -f2 | grep 00000000 || true"); found != "" {
			t.Fatalf("%s has Java, Python or a route out: %s", host.Name, found)
		}
	}
	c.root(t, "edge", "groupadd "+usersGroup)
	must(t, l.Host("edge").AddUser(t.Context(), "analyst", usersGroup))

	helperPeak := watchHelpers(l)
	result := c.install(t, "apply", b.tar, "--json")
	checkMemory(t, "the largest helper", helperPeak())
	checkMemory(t, "ferry-install apply", result.OK().PeakMemory)
	c.installed = decode[apply.Result](t, result)
	return c
})

// watchHelpers samples the memory of the helpers on a lab's hosts, until the returned function asks for the peak.
func watchHelpers(l *lab.Lab) (peak func() int64) {
	var most int64
	var watcher sync.WaitGroup
	stop := make(chan struct{})
	watcher.Go(func() {
		for {
			for _, host := range l.Hosts {
				commands, _ := filepath.Glob(host.Path("/proc/[0-9]*/cmdline"))
				for _, path := range commands {
					if command, _ := os.ReadFile(path); strings.HasSuffix(string(command), "\x00helper\x00") {
						status, _ := os.ReadFile(filepath.Dir(path) + "/status")
						_, highWater, _ := strings.Cut(string(status), "VmHWM:")
						var kib int64
						_, _ = fmt.Sscan(highWater, &kib)
						most = max(most, kib<<10)
					}
				}
			}
			select {
			case <-stop:
				return
			case <-time.After(time.Second):
			}
		}
	})
	return func() int64 {
		close(stop)
		watcher.Wait()
		return most
	}
}

// keepFile writes a file to HDFS as the analyst, and returns a check that it is still whole.
func (s *site) keepFile(t *testing.T) (check func()) {
	t.Helper()
	path := "/tmp/kept-" + strconv.FormatInt(time.Now().UnixNano(), 36)
	digest := s.login(t, "edge", "analyst", "head -c 3000000 /dev/urandom >kept; hdfs dfs -put kept "+path+"; sha256sum <kept").OK().Stdout
	return func() {
		t.Helper()
		s.login(t, "edge", "analyst", "hdfs dfs -cat "+path+" | sha256sum").Expect(0, digest)
	}
}

// quickJVMs makes a login's Spark commands start faster on a small machine.
const quickJVMs = "export JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1\n"

// quickExecutors passes that on to a job's executors.
const quickExecutors = "--conf spark.executorEnv.JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1"

// runJob has the analyst submit a small job that needs an executor.
func (s *site) runJob(t *testing.T, options string) {
	t.Helper()
	s.login(t, "edge", "analyst", quickJVMs+`cat >job.py <<'END'
import sys
from pyspark import SparkContext
sc = SparkContext(appName="job")
assert sc.range(10, numSlices=2).map(lambda n: (n, sys.executable)).collect() == [(n, sys.executable) for n in range(10)]
assert "/ferry/store/" in sys.executable
sc.stop()
END
spark-submit `+quickExecutors+" "+options+" job.py").OK()
}
