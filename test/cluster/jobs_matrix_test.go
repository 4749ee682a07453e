//go:build matrix

package cluster

import (
	"testing"

	"ferry/internal/jobs"
)

// checkPairedJobs leaves the first master on standby, so that every reader has to look further.
func checkPairedJobs(t *testing.T, scheduler string) *site {
	b := realBundle(t)
	s := pairedSite(t, b)
	s.top, s.entries["worker2"] = "scheduler = '"+scheduler+"'\n"+s.allowOutsider(), omitted
	s.install(t, "apply", b.tar, "--no-smoke").OK()
	s.install(t, "failover", "master2").OK()
	s.checkJobs(t, "master1")
	return s
}

func TestJobsWithTwoStandaloneMasters(t *testing.T) { checkPairedJobs(t, "standalone") }

func TestJobsOnYARNWithTwoMasters(t *testing.T) {
	s := checkPairedJobs(t, "yarn")
	t.Run("cluster mode", func(t *testing.T) {
		s.login(t, "edge", "analyst", `cat >remote.py <<'END'
from pyspark import SparkContext
SparkContext().range(1, numSlices=1).saveAsTextFile("/tmp/record/remote")
raise ValueError("planted")
END
`+smallJob+"--deploy-mode cluster --driver-memory 600m --conf spark.yarn.maxAppAttempts=1 remote.py").Expect(1)
		job := s.recordOf(t, "remote.py")
		if job.Outcome != jobs.Failed || len(job.Written.Paths) != 1 || job.Written.Paths[0] != "/tmp/record/remote" || len(job.Read.Paths) > 0 {
			t.Errorf("%+v", job)
		}
		s.login(t, "edge", "analyst", "spark-logs "+job.Application).Expect(0, `raise ValueError("planted")`)
	})
}
