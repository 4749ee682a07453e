package cluster

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"ferry/internal/jobs"
)

func TestJobsLeavePagesLogsAndARecord(t *testing.T) {
	c := shared(t)
	before := c.top
	c.top += "\n" + c.allowOutsider()
	c.install(t, "apply", "--no-smoke", "--yes").OK()
	defer func() {
		c.top = before
		c.install(t, "apply", "--no-smoke", "--yes").OK()
		if open := openPorts(t, c.Outsider, c.Host("master").Address, "8090"); len(open) > 0 {
			t.Error("the pages outlive allow_ui")
		}
	}()
	c.checkJobs(t, "master")
}

func (s *site) allowOutsider() string { return "allow_ui = ['" + s.Outsider.Address + "/32']" }

// smallJob holds one small executor for as long as the job runs.
const smallJob = quickJVMs + "spark-submit --conf spark.executorEnv.JAVA_TOOL_OPTIONS=$JAVA_TOOL_OPTIONS --conf spark.dynamicAllocation.enabled=false " +
	"--total-executor-cores 1 --num-executors 1 --executor-cores 1 --executor-memory 600m "

// checkJobs follows one job from its start to the expiry of its logs.
func (s *site) checkJobs(t *testing.T, master string) {
	script, err := os.ReadFile("testdata/record_job.py")
	must(t, err)
	write(t, s.Host("edge").Path("/home/analyst/record_job.py"), string(script))
	var printed bytes.Buffer
	job := s.Host("edge").Login(t.Context(), "analyst", smallJob+"record_job.py")
	job.Stdout, job.Stderr = &printed, &printed
	must(t, job.Start())
	ended := make(chan error, 1)
	go func() { ended <- job.Wait() }()
	var id []byte
	eventually(t, 5*time.Minute, func() (bool, any) {
		id, _ = os.ReadFile(s.Host("edge").Path("/home/analyst/held"))
		return len(id) > 0 || len(ended) > 0, "the job is not ready"
	})
	if len(id) == 0 {
		t.Fatalf("the job ended early: %s", &printed)
	}
	application := string(id)

	if running := s.recordOf(t, application); running.Outcome != jobs.Running {
		t.Errorf("while it runs: %+v", running)
	}
	t.Run("pages while it runs", func(t *testing.T) { s.checkLivePages(t, master, application) })
	t.Run("all else is closed", func(t *testing.T) { s.checkOnlyPagesOpen(t, master, application) })
	s.root(t, "edge", "rm /home/analyst/held")
	if err := <-ended; err != nil {
		t.Fatalf("%v: %s", err, &printed)
	}

	t.Run("logs", func(t *testing.T) {
		s.login(t, "edge", "analyst", "spark-logs "+application).Expect(0, "driver, exit code 0", "said by the driver", "said by an executor")
		s.login(t, "edge", "analyst", "spark-logs").Expect(0, application, "=recorded")
		s.login(t, "edge", "analyst", "HADOOP_USER_NAME=other spark-logs "+application).Expect(1, "belongs to analyst")
		s.login(t, "edge", "analyst", "spark-logs app-20000101000000-0000").Expect(1, "has no logs")
	})
	t.Run("record", func(t *testing.T) { s.checkRecord(t, application) })
	t.Run("bad ends", s.checkBadEnds)
	t.Run("pages afterwards", func(t *testing.T) { s.checkHistoryPages(t, master, application) })
	t.Run("expiry", func(t *testing.T) { s.checkExpiry(t, master, application) })
}

// recordOf returns the analyst's latest job with an id or name.
func (s *site) recordOf(t *testing.T, application string) jobs.Job {
	t.Helper()
	result := s.install(t, "audit", "--jobs", "--json", "--user", "analyst", "--since", "1h").OK()
	for _, job := range slices.Backward(decode[jobs.Report](t, result).Jobs) {
		if job.Application == application || job.Name == application {
			return job
		}
	}
	t.Fatalf("%s is not on record: %s", application, result)
	return jobs.Job{}
}

func (s *site) checkRecord(t *testing.T, application string) {
	const damaged = "app-20270101000000-9999"
	s.login(t, "edge", "analyst", "echo nonsense | hdfs dfs -put - /spark/events/"+damaged+".zstd").OK()
	if job := s.recordOf(t, damaged); job.Outcome != jobs.Unknown || len(job.Notes) == 0 {
		t.Errorf("a damaged log gave %+v", job)
	}
	got := s.recordOf(t, application)
	want := jobs.Job{
		User: "analyst", Application: application, Name: "=recorded", Started: got.Started, Ended: got.Ended,
		Release: jobs.Release{Name: "lab", Version: "1"}, Outcome: jobs.Succeeded, ExitCode: new(0),
		Read: jobs.Data{
			Tables: []string{"record.outside", "record.plain", "record.sales"},
			Paths:  []string{"/tmp/record/model", "/tmp/record/outside", "/tmp/record/raw, é"},
		},
		Written: jobs.Data{
			Tables: []string{"record.outside", "record.plain", "record.sales"},
			Paths:  []string{"/tmp/record/model", "/tmp/record/outside", "/tmp/record/raw, é", "/tmp/record/scores"},
		},
	}
	if diff := cmp.Diff(want, got); diff != "" || !got.Ended.After(got.Started) || time.Since(got.Started) > time.Hour {
		t.Errorf("%s from %s to %s", diff, got.Started, got.Ended)
	}
	s.install(t, "audit", "--jobs", "--csv").Expect(0, application+",'=recorded,lab,1,succeeded,0,")
	t.Log(s.install(t, "audit", "--jobs").Expect(0, "wrote /tmp/record/scores", damaged+": ").Stdout)
	s.login(t, "edge", "analyst", "hdfs dfs -rm /spark/events/"+damaged+".zstd").OK()
}

func (s *site) checkBadEnds(t *testing.T) {
	const failingQuery = `spark.sql("select raise_error('planted')").collect()`
	for name, test := range map[string]struct {
		python, command string
		outcome         jobs.Outcome
		detail, log     string
	}{
		"raises":  {"spark.stop(); raise ValueError('planted')", "spark-submit", jobs.Failed, "exit code 1", "ValueError: planted"},
		"killed":  {"time.sleep(1); os.kill(os.getppid(), 9)", "spark-submit --conf spark.eventLog.rolling.enabled=true", jobs.Died, "exit code 137", "exit code 137"},
		"bad-sql": {failingQuery, "python", jobs.Failed, "exit code 1; first error", "planted"},
		"caught":  {"try: " + failingQuery + "\nexcept Exception: pass", "python", jobs.Succeeded, "planted", "exit code 0"},
		// An interactive session exits with 0 after an error.
		"interactive": {"raise ValueError('planted')", "python -i", jobs.Unknown, "exit code was not kept", "log messages only"},
	} {
		s.login(t, "edge", "analyst", quickJVMs+`cat >bad.py <<'END'
import os, time
from pyspark.sql import SparkSession
spark = SparkSession.builder.master("local").appName("`+name+`").config("spark.sql.catalogImplementation", "in-memory").getOrCreate()
`+test.python+"\nEND\n"+test.command+" bad.py </dev/null || true").OK()
		eventually(t, 20*time.Second, func() (bool, any) { // python's JVM ends after it
			job := s.recordOf(t, name)
			return job.Outcome == test.outcome && strings.Contains(job.Detail, test.detail), job
		})
		eventually(t, 20*time.Second, func() (bool, any) {
			logs := s.login(t, "edge", "analyst", "spark-logs "+name)
			return logs.Code == 0 && strings.Contains(logs.Stdout, test.log), logs
		})
	}
}

// checkExpiry ages the application's logs, and those alone.
func (s *site) checkExpiry(t *testing.T, master, application string) {
	list := func() string {
		return s.login(t, "edge", "analyst", "hdfs dfs -ls -R -C /spark/driver-logs /yarn/logs/analyst 2>/dev/null || true").Stdout
	}
	active := s.Host(s.status(t).HDFS.Active)
	for _, path := range strings.Fields(list()) {
		if strings.HasSuffix(path, "/"+application) || strings.HasSuffix(path, "/"+application+"_driver.log") {
			url := "http://" + active.Address + ":9870/webhdfs/v1" + path + "?op=SETTIMES&modificationtime=1000&user.name=analyst"
			if status := httpStatus(t, active.Node, "PUT", url); status != "200" {
				t.Fatalf("%s gave %s", url, status)
			}
		}
	}
	s.root(t, master, "systemctl restart ferry-history")
	eventually(t, time.Minute, func() (bool, any) {
		left := list()
		return !strings.Contains(left, application) && strings.Contains(left, "-exit-0.log"), left
	})
	s.awaitHealthy(t)
}
