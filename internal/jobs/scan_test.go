package jobs_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"

	"ferry/internal/jobs"
	"ferry/internal/jobs/jobstest"
	"ferry/internal/rest"
)

const (
	id  = "app-20270101000000-0001"
	end = `{"Event":"SparkListenerApplicationEnd","Timestamp":1798761660000}` + "\n"
)

func start(application, user, settings string) string {
	return `{"Event":"SparkListenerEnvironmentUpdate","Spark Properties":{` + settings +
		`"spark.ferry.bundle.name":"analytics","spark.ferry.bundle.version":"7","spark.ferry.submission":"S"}}` + "\n" +
		fmt.Sprintf(`{"Event":"SparkListenerApplicationStart","App Name":"nightly","App ID":%q,"Timestamp":1798761600000,"User":%q}`+"\n", application, user)
}

func jobFailed(message string) string {
	return fmt.Sprintf(`{"Event":"SparkListenerJobEnd","Job Result":{"Result":"JobFailed","Exception":{"Message":%q}}}`+"\n", message)
}

func queryEnded(message string) string {
	return fmt.Sprintf(`{"Event":"org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd","errorMessage":%q}`+"\n", message)
}

var encoder, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20))

func compressed(text string) string { return string(encoder.EncodeAll([]byte(text), nil)) }

func scan(t *testing.T, m *jobstest.Masters, filter jobs.Filter) []jobs.Job {
	t.Helper()
	var ledger jobs.Ledger
	if err := m.Site.ScanEventLogs(t.Context(), filter, func(f jobs.Finding) error { ledger.Add(f); return nil }); err != nil {
		t.Fatal(err)
	}
	return ledger.Report("c", filter).Jobs
}

func TestOutcomes(t *testing.T) {
	begun := start(id, "ann", "")
	for name, test := range map[string]struct {
		events, exit, exitOwner string
		open, alive             bool
		want                    jobs.Outcome
		detail                  string
	}{
		"clean":                         {events: begun + queryEnded("") + end, exit: "0", want: jobs.Succeeded},
		"a shell":                       {events: strings.Replace(begun, `"S"`, `""`, 1) + end, want: jobs.Unknown, detail: "exit code was not kept"},
		"the driver is not done":        {events: begun + end, want: jobs.Unknown, detail: "no exit code"},
		"the driver raises":             {events: begun + end, exit: "1", want: jobs.Failed, detail: "exit code 1"},
		"another user's exit code":      {events: begun + end, exit: "1", exitOwner: "bob", want: jobs.Unknown},
		"a caught error":                {events: begun + queryEnded("no such file\n\tat here") + end, exit: "0", want: jobs.Succeeded, detail: "no such file"},
		"an uncaught error":             {events: begun + queryEnded("no such file") + end, exit: "1", want: jobs.Failed, detail: "code 1; first error: no such file"},
		"a detached driver":             {events: start(id, "ann", `"spark.submit.deployMode":"cluster","spark.yarn.submit.waitAppCompletion":"false",`) + end, exit: "0", want: jobs.Unknown},
		"exit 0 after a failed context": {events: begun + strings.Replace(end, "}", `,"ExitCode":13}`, 1), exit: "0", want: jobs.Succeeded},
		"a job fails":                   {events: begun + jobFailed("Job aborted due to stage failure") + end, want: jobs.Unknown, detail: "stage failure"},
		"a needless job":                {events: begun + jobFailed("Job 3 cancelled part of cancelled job tag x") + end, exit: "0", want: jobs.Succeeded},
		"stopped in mid-job":            {events: begun + jobFailed("Job 3 cancelled because SparkContext was shut down") + end, want: jobs.Unknown, detail: "shut down"},
		"a stage left running":          {events: begun + jobFailed("Job 3 cancelled because SparkContext was shut down") + end, exit: "0", want: jobs.Succeeded},
		"a password in an error":        {events: begun + queryEnded("no driver for jdbc:x://h/d?password=hush") + end, want: jobs.Unknown, detail: "password=********"},
		"Spark 4's exit code":           {events: begun + strings.Replace(end, "}", `,"ExitCode":13}`, 1), want: jobs.Failed, detail: "13"},
		"running":                       {events: begun + `{"Event":"SparkListenerJobE`, open: true, alive: true, want: jobs.Running},
		"gone":                          {events: begun, open: true, want: jobs.Died},
		"killed":                        {events: begun, open: true, alive: true, exit: "137", want: jobs.Died, detail: "137"},
		"closed without an end":         {events: begun, want: jobs.Unknown, detail: "no end"},
		"exit 0 before the log ends":    {events: begun, open: true, exit: "0", want: jobs.Succeeded},
		"only the submitter died":       {events: start(id, "ann", `"spark.submit.deployMode":"cluster",`), open: true, alive: true, exit: "130", want: jobs.Running},
	} {
		t.Run(name, func(t *testing.T) {
			m := jobstest.New(t)
			file := "/spark/events/" + id + ".zstd"
			if test.open {
				file += ".inprogress"
			}
			m.Files[file] = jobstest.File{Owner: "ann", Text: compressed(test.events)}
			if test.exit != "" {
				m.Files["/spark/driver-logs/submission-S-exit-"+test.exit+".log"] = jobstest.File{Owner: (test.exitOwner + "ann")[:3]}
			}
			if test.alive {
				m.Running = []rest.Application{{ID: id}}
			}
			job := scan(t, m, jobs.Filter{})[0]
			if job.Outcome != test.want || !strings.Contains(job.Detail, test.detail) || job.Notes != nil || job.Release != (jobs.Release{Name: "analytics", Version: "7"}) {
				t.Errorf("%+v", job)
			}
		})
	}
}

func TestRolledFilesAreReadInOrder(t *testing.T) {
	m := jobstest.New(t)
	for name, text := range map[string]string{
		"appstatus_" + id: "", "events_1_" + id + ".zstd.compact": compressed(start(id, "ann", "")),
		"events_2_" + id + ".zstd": compressed(queryEnded("first")), "events_10_" + id + ".zstd": compressed(queryEnded("second") + end),
	} {
		m.Files["/spark/events/eventlog_v2_"+id+"/"+name] = jobstest.File{Owner: "ann", Text: text}
	}
	if job := scan(t, m, jobs.Filter{})[0]; job.Name != "nightly" || !strings.HasSuffix(job.Detail, "first") || job.Ended.Sub(job.Started) != time.Minute {
		t.Errorf("%+v", job)
	}
}

func TestBadLogsHideNoOthers(t *testing.T) {
	whole := compressed(start(id, "ann", "") + end)
	plan := `{"Event":"org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart","sparkPlanInfo":`
	m := jobstest.New(t)
	m.Files["/spark/events/"+id+".zstd"] = jobstest.File{Owner: "ann", Text: whole}
	m.Files["/spark/driver-logs/submission-S-exit-0.log"] = jobstest.File{Owner: "ann"}
	m.Files["/spark/events/notes.txt"] = jobstest.File{Owner: "ann"}
	notes := map[string]string{}
	for i, bad := range []struct{ extension, text, note string }{
		{".zstd", "nonsense", "cannot be read"},
		{".zstd", whole[:len(whole)/2], "unexpected EOF"},
		{".lz4", "", "only zstd"},
		{".zstd", strings.Repeat(compressed(strings.Repeat("x", 1<<20)), 2000), "expands"},
		{"", "nonsense\n", "not events"},
		{"", plan + strings.Repeat(`{"children":[`, 20000) + "\n", "not events"},
		{"", plan + `{"children":[` + strings.Repeat("0,", 500000) + "0]}}\n", "too many steps"},
		{".zstd", compressed(plan + strings.Repeat(" ", 13<<20) + "\n"), "was skipped"},
		{"", start(id, "ann", "") + end, `run by "ann"`},
	} {
		name := fmt.Sprint("local-", i)
		notes[name] = bad.note
		m.Files["/spark/events/"+name+bad.extension] = jobstest.File{Owner: "bob", Text: bad.text}
	}
	m.Files["/spark/events/"+id] = jobstest.File{Owner: "bob", Text: start(id, "ann", "") + jobFailed("forged") + end}
	notes[id] = `run by "ann"`

	found := scan(t, m, jobs.Filter{})
	for _, job := range found {
		if job.User == "ann" && job.Outcome != jobs.Succeeded || job.User == "bob" && !strings.Contains(strings.Join(job.Notes, " "), notes[job.Application]) {
			t.Errorf("%+v", job)
		}
	}
	if len(found) != len(notes)+1 {
		t.Errorf("%d jobs", len(found))
	}
}

func TestFilters(t *testing.T) {
	m := jobstest.New(t)
	ended := time.UnixMilli(1798761660000)
	m.Files["/spark/events/local-1"] = jobstest.File{Owner: "bob", Text: start("local-1", "bob", "") + end, Modified: ended}
	m.Files["/spark/events/"+id+".inprogress"] = jobstest.File{Owner: "ann", Text: start(id, "ann", "")}
	m.Running = []rest.Application{{ID: id}}
	for filter, want := range map[jobs.Filter][]string{
		{}: {"ann", "bob"}, {User: "bob"}: {"bob"}, {Since: ended}: {"ann", "bob"}, {Since: ended.Add(time.Second)}: {"ann"},
	} {
		var users []string
		for _, job := range scan(t, m, filter) {
			users = append(users, job.User)
		}
		if diff := cmp.Diff(want, users); diff != "" {
			t.Errorf("%+v: %s", filter, diff)
		}
	}
}
