package cluster

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"ferry/internal/jobs"
	"ferry/test/harness"
)

// shell is an open pyspark.
type shell struct {
	t      *testing.T
	input  io.WriteCloser
	output *bufio.Scanner
	close  func()
}

func (s *site) openShell(t *testing.T, user string) *shell {
	t.Helper()
	cmd := s.Host("edge").Login(t.Context(), user, quickJVMs+"PYSPARK_DRIVER_PYTHON_OPTS='-i -u' pyspark --conf spark.ui.showConsoleProgress=false "+quickExecutors+" 2>&1")
	input, err := cmd.StdinPipe()
	must(t, err)
	output, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	sh := &shell{t, input, bufio.NewScanner(output), func() { _, _ = input.Close(), cmd.Wait() }}
	t.Cleanup(sh.close)
	return sh
}

// eval returns the value of a Python expression as text.
func (s *shell) eval(expression string) string {
	s.t.Helper()
	_, err := fmt.Fprintf(s.input, "print('\\nvalue' + '=', %s)\nprint('\\nend' + 'ed')\n", expression)
	must(s.t, err)
	var seen []string
	for s.output.Scan() && s.output.Text() != "ended" {
		seen = append(seen, s.output.Text())
	}
	for _, line := range seen {
		if value, found := strings.CutPrefix(line, "value= "); found {
			return value
		}
	}
	s.t.Fatalf("%s gave no value:\n%s", expression, strings.Join(seen, "\n"))
	return ""
}

func (s *shell) executors() string {
	return s.eval("len(sc._jsc.sc().statusTracker().getExecutorInfos()) - 1")
}

// fillCluster runs a job with a shuffle until it has all of the cluster's executors, and leaves the shell idle.
func (s *shell) fillCluster(executors int) {
	s.t.Helper()
	eventually(s.t, 3*time.Minute, func() (bool, any) {
		s.eval("sc.range(8, numSlices=8).map(lambda n: (n % 2, __import__('time').sleep(1))).groupByKey().count()")
		held := s.executors()
		return held == strconv.Itoa(executors), "the job has " + held + " executors"
	})
}

func (s *shell) awaitReleased() {
	s.t.Helper()
	eventually(s.t, 3*time.Minute, func() (bool, any) {
		held := s.executors()
		return held == "0", "the idle shell holds " + held + " executors"
	})
}

// sql runs statements on the edge alone, which is quicker than on executors.
func (s *site) sql(t *testing.T, user, statements string) harness.Result {
	t.Helper()
	return s.login(t, "edge", user, quickJVMs+"spark-sql --master local --conf spark.ui.enabled=false -e \""+statements+"\"")
}

// heldOutAUC ranks the scores against the CSV's own labels, without Spark.
const heldOutAUC = `rm -rf scores; hdfs dfs -get /output/churn scores
python /srv/team/make_usage.py 20000 >usage.csv
python - <<'END'
import pandas
labels = pandas.read_csv("usage.csv").groupby("customer").churned.max()
scores = pandas.read_parquet("scores").set_index("customer").score
assert sorted(scores.index) == sorted(labels.index)
labels = labels[labels.index % 4 == 0]
ranks, positives = scores[labels.index].rank(), labels.sum()
print((ranks[labels == 1].sum() - positives * (positives + 1) / 2) / (positives * (len(labels) - positives)))
END`

func TestATeamsChainRunsAndOutlivesAReboot(t *testing.T) {
	c := shared(t)
	example := filepath.Join(harness.Root(t), "examples", "team")
	must(t, os.CopyFS(c.Host("edge").Path("/srv/team"), os.DirFS(example)))
	people, err := os.ReadFile(filepath.Join(example, "people.toml"))
	must(t, err)
	before := c.processes(t)
	c.people = string(people)
	c.install(t, "apply", "--no-smoke").Expect(0, "admit modeller, scorer")
	c.requireRestarted(t, before)

	c.login(t, "edge", "modeller", quickJVMs+"/srv/team/train.sh").Expect(0, "cross-validated AUC")
	open := c.openShell(t, "modeller")
	open.fillCluster(2)
	c.login(t, "edge", "scorer", `{ echo JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1
		sed 's/^30 2/* */; s/spark-submit/mkdir once \&\& { &/; s/$/; echo $? >status; }/' /srv/team/crontab; } | crontab -`).OK()
	eventually(t, 5*time.Minute, func() (bool, any) {
		return c.root(t, "edge", "cat /home/scorer/status 2>/dev/null || true") != "", "cron's job has not ended"
	})
	c.login(t, "edge", "scorer", "crontab -r; cat score.log; test $(cat status) = 0").OK()
	open.awaitReleased()
	open.close()

	auc, err := strconv.ParseFloat(strings.TrimSpace(c.login(t, "edge", "scorer", heldOutAUC).OK().Stdout), 64)
	if t.Logf("AUC %.3f", auc); err != nil || auc < 0.85 {
		t.Errorf("the AUC is %v, and should reach 0.85 (%v)", auc, err)
	}
	c.login(t, "edge", "scorer", `for path in /output/churn /models/churn /user/hive/warehouse/churn.db; do
		echo $path $(hdfs dfs -ls -R $path | tr -s ' ' | cut -d' ' -f3 | sort -u); done`).
		Expect(0, "/output/churn scorer\n", "/models/churn modeller\n", "churn.db modeller\n")
	c.login(t, "edge", "scorer", "hdfs dfs -touchz /models/forged /user/hive/warehouse/churn.db/features/forged").Expect(1, `inode="/models"`, `churn.db/features":modeller`)
	c.login(t, "edge", "analyst", "hdfs dfs -ls /output").Expect(1, "Permission denied")
	checkJobRecord(t, decode[jobs.Report](t, c.install(t, "audit", "--jobs", "--json").OK()))

	checkFile := c.keepFile(t)
	for _, name := range []string{"worker2", "edge", "worker1", "master"} {
		must(t, c.Host(name).Reboot(t.Context()))
	}
	c.awaitHealthy(t)
	checkFile()
	c.login(t, "edge", "scorer", quickJVMs+"spark-sql "+quickExecutors+" -e 'show partitions churn.usage; select count(*) from churn.features'").
		Expect(0, "month=2026-10\nmonth=2026-11\nmonth=2026-12\n20000\n")

	c.people = strings.Replace(c.people, "[[user]]\nname = \"scorer\"\ngroups = [\"churn\"]\n", "", 1)
	c.install(t, "apply", "--no-smoke").Expect(0, "dismiss scorer")
	c.login(t, "edge", "scorer", "spark-submit --version").Expect(1, "not in the group")
	c.login(t, "edge", "scorer", "hdfs dfs -ls /output").Expect(1, "Permission denied")
}

func checkJobRecord(t *testing.T, report jobs.Report) {
	t.Helper()
	for _, want := range []struct {
		user, name    string
		read, written []string
	}{
		{"modeller", "build churn features", []string{"/data/usage.csv", "churn.usage"}, []string{"churn.usage", "churn.features"}},
		{"modeller", "train churn", []string{"churn.features"}, []string{"/models/churn"}},
		{"scorer", "score churn", []string{"churn.features", "/models/churn"}, []string{"/output/churn"}},
	} {
		i := slices.IndexFunc(report.Jobs, func(job jobs.Job) bool { return job.Name == want.name })
		if i < 0 {
			t.Errorf("no job %q in %+v", want.name, report)
			continue
		}
		job := report.Jobs[i]
		lacks := func(data jobs.Data, names []string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(slices.Concat(data.Tables, data.Paths), name) })
		}
		if t.Logf("%+v", job); job.User != want.user || job.Outcome != jobs.Succeeded || job.Release.Name != "lab" || lacks(job.Read, want.read) || lacks(job.Written, want.written) {
			t.Errorf("want %+v", want)
		}
	}
}
