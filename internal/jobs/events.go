package jobs

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"ferry/internal/redact"
	"ferry/internal/rest"
)

// maxEvent bounds one event. Only the plan of a huge query comes near it.
const maxEvent = 12 << 20

// maxExecutors bounds the executors that are remembered of one log.
const maxExecutors = 100000

// SubmissionProperty ties an application to the run of spark-submit that started it.
const SubmissionProperty = "spark.ferry.submission"

// Events is what an event log says.
type Events struct {
	Job Job
	// Submission is the value of SubmissionProperty.
	Submission string
	// Executors maps the ids of standalone executors to the host:port of their workers' pages.
	Executors map[int]string

	// home is the URL of the cluster's HDFS.
	home          string
	read, written *places
	// openFile is the file that the driver has yet to close, and damaged says that the log could not be read to its end.
	openFile string
	damaged  bool
	// In cluster mode, spark-submit is not the driver; a detached one does not even wait for it.
	clusterMode, detached bool
	// cutShort is the message of a Spark job that the context's end cancelled.
	cutShort string
	failure  string
}

func newEvents(log EventLog, home string) *Events {
	// HDFS keeps the owner, whereas the log's own text is whatever its writer liked.
	job := Job{User: log.Owner, Application: log.Application, Started: log.Modified.Time()}
	return &Events{Job: job, Executors: map[int]string{}, home: home, read: newPlaces(), written: newPlaces()}
}

// Read reads a whole log. What it says holds as far as the error, if there is one.
func (s *Site) Read(ctx context.Context, log EventLog) (*Events, error) {
	return s.readWhile(ctx, log, func(*Events) bool { return true })
}

// ReadStart reads a log as far as the application's name and settings.
func (s *Site) ReadStart(ctx context.Context, log EventLog) (*Events, error) {
	return s.readWhile(ctx, log, func(e *Events) bool { return e.Job.Name == "" })
}

func (s *Site) readWhile(ctx context.Context, log EventLog, wanted func(*Events) bool) (e *Events, err error) {
	e = newEvents(log, s.Settings["fs.defaultFS"])
	e.openFile, err = log.read(ctx, s.HDFS, func(line []byte, whole bool) bool {
		e.take(line, whole)
		return wanted(e)
	})
	e.Job.Read, e.Job.Written, e.damaged = e.read.data(), e.written.data(), err != nil
	return e, err
}

// event has the fields of all kinds that matter here.
type event struct {
	Timestamp rest.Millis
	Name      string `json:"App Name"`
	ID        string `json:"App ID"`
	User      string
	ExitCode  *int
	Settings  struct {
		Bundle     string `json:"spark.ferry.bundle.name"`
		Version    string `json:"spark.ferry.bundle.version"`
		Submission string `json:"spark.ferry.submission"`
		Mode       string `json:"spark.submit.deployMode"`
		Waits      string `json:"spark.yarn.submit.waitAppCompletion"`
	} `json:"Spark Properties"`
	Result struct {
		Result    string
		Exception struct{ Message string }
	} `json:"Job Result"`
	ErrorMessage string
	Plan         planNode `json:"sparkPlanInfo"`
	Database     string
	Table        string `json:"name"`
	NewName      string
	ExecutorID   string `json:"Executor ID"`
	Executor     struct {
		Logs struct{ Stderr string } `json:"Log Urls"`
	} `json:"Executor Info"`
}

const (
	sqlEvents     = "org.apache.spark.sql.execution.ui."
	catalogEvents = "org.apache.spark.sql.catalyst.catalog."
)

var eventHandlers = map[string]func(*Events, *event){
	"SparkListenerEnvironmentUpdate":             (*Events).configured,
	"SparkListenerApplicationStart":              (*Events).started,
	"SparkListenerApplicationEnd":                (*Events).ended,
	"SparkListenerExecutorAdded":                 (*Events).executorAdded,
	"SparkListenerJobEnd":                        (*Events).jobEnded,
	sqlEvents + "SparkListenerSQLExecutionStart": func(e *Events, v *event) { e.takePlan(&v.Plan) },
	sqlEvents + "SparkListenerSQLExecutionEnd":   func(e *Events, v *event) { e.failed(v.ErrorMessage) },
	catalogEvents + "CreateTableEvent":           (*Events).tableChanged,
	catalogEvents + "AlterTableEvent":            (*Events).tableChanged,
	catalogEvents + "RenameTableEvent":           (*Events).tableChanged,
	catalogEvents + "DropTableEvent":             (*Events).tableChanged,
}

// take decodes only the few kinds of event that matter. Spark writes the kind first.
func (e *Events) take(line []byte, whole bool) {
	rest, isEvent := bytes.CutPrefix(line, []byte(`{"Event":"`))
	kind, _, _ := bytes.Cut(rest, []byte(`"`))
	handle := eventHandlers[string(kind)]
	switch {
	case isEvent && handle == nil:
	case !whole:
		e.Job.note(fmt.Sprintf("an event of more than %d MiB was skipped", maxEvent>>20))
	case isEvent && bytes.Count(line, []byte(",")) > maxCommas:
		e.Job.note("a plan with too many steps was skipped")
	case !isEvent || !e.decode(line, handle):
		e.Job.note("its event log has lines that are not events")
	}
}

// largeEvents makes readers take turns at events that cost much memory.
var largeEvents sync.Mutex

func (e *Events) decode(line []byte, handle func(*Events, *event)) (valid bool) {
	if len(line) > 256<<10 {
		largeEvents.Lock()
		defer largeEvents.Unlock()
	}
	var decoded event
	if valid = json.Unmarshal(line, &decoded) == nil; valid {
		handle(e, &decoded)
	}
	return valid
}

func (e *Events) configured(v *event) {
	e.Job.Release = Release{clip(v.Settings.Bundle, maxText), clip(v.Settings.Version, maxText)}
	e.Submission = clip(v.Settings.Submission, maxText)
	e.clusterMode = v.Settings.Mode == "cluster"
	e.detached = e.clusterMode && strings.EqualFold(v.Settings.Waits, "false")
}

func (e *Events) started(v *event) {
	e.Job.Name, e.Job.Started = clip(redact.Message(clip(v.Name, 10*maxText)), maxText), cmp.Or(v.Timestamp.Time(), e.Job.Started)
	if v.User != e.Job.User || v.ID != e.Job.Application {
		e.Job.note(fmt.Sprintf("its event log claims to be of %.64q, run by %.64q", v.ID, v.User))
	}
}

func (e *Events) ended(v *event) {
	e.Job.Ended = cmp.Or(v.Timestamp.Time(), e.Job.Started)
	// Spark 4 adds a code. It says 0 too for a driver that stops its context and then fails.
	if v.ExitCode != nil && *v.ExitCode != 0 {
		e.Job.ExitCode = v.ExitCode
	}
}

func (e *Events) executorAdded(v *event) {
	id, idErr := strconv.Atoi(v.ExecutorID)
	page, pageErr := url.Parse(clip(v.Executor.Logs.Stderr, maxText))
	if idErr == nil && pageErr == nil && page.Host != "" && len(e.Executors) < maxExecutors {
		e.Executors[id] = page.Host
	}
}

func (e *Events) jobEnded(v *event) {
	// Spark cancels the jobs that a query turns out not to need.
	message := firstLine(v.Result.Exception.Message)
	needless := strings.HasPrefix(message, "Job ") && strings.Contains(message, " cancelled") || strings.HasPrefix(message, "[SPARK_JOB_CANCELLED]")
	switch {
	case v.Result.Result != "JobFailed":
	case !needless:
		e.failed(cmp.Or(message, "a job failed"))
	case strings.Contains(message, "shut down"):
		e.cutShort = message
	}
}

func (e *Events) failed(message string) { e.failure = cmp.Or(e.failure, firstLine(message)) }

func (e *Events) tableChanged(v *event) {
	e.written.addTable(v.Database + "." + v.Table)
	if v.NewName != "" {
		e.written.addTable(v.Database + "." + v.NewName)
	}
}
