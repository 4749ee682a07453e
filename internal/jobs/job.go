// Package jobs works out who ran what, from Spark's event logs and the NameNodes' audit logs.
// Users write both, directly or not, so nothing in them is trusted to be well formed or small.
package jobs

import (
	"cmp"
	"slices"
	"time"
)

// Report is the record of a cluster's jobs, oldest first.
type Report struct {
	Cluster string `json:"cluster"`
	Jobs    []Job  `json:"jobs"`
	// Problems name the sources that could not be read, and so what the record may lack.
	Problems []string `json:"problems,omitempty"`
}

// Job is one Spark application.
type Job struct {
	User        string    `json:"user"`
	Application string    `json:"application"`
	Name        string    `json:"name"`
	Started     time.Time `json:"started,omitzero"`
	Ended       time.Time `json:"ended,omitzero"`
	Release     Release   `json:"release"`
	Outcome     Outcome   `json:"outcome"`
	// ExitCode is the driver's, where that was kept.
	ExitCode *int `json:"exit_code,omitempty"`
	// Detail gives the reason for the outcome.
	Detail  string `json:"detail,omitempty"`
	Read    Data   `json:"read"`
	Written Data   `json:"written"`
	// Notes say what is wrong with the job's logs.
	Notes []string `json:"notes,omitempty"`
}

// Release is the bundle that a job ran with.
type Release struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// Outcome is how a job ended.
type Outcome string

// The outcomes. A job that died stopped without ending its event log; for an unknown one the logs cannot tell.
const (
	Succeeded Outcome = "succeeded"
	Failed    Outcome = "failed"
	Running   Outcome = "running"
	Died      Outcome = "died"
	Unknown   Outcome = "unknown"
)

// Filter chooses jobs. Its zero value takes all.
type Filter struct {
	User string
	// Since leaves out jobs that had ended by then.
	Since time.Time
}

func (f Filter) takesUser(user string) bool { return f.User == "" || f.User == user }

// Finding is what a host reports: all that one log says of a job, or a problem.
type Finding struct {
	Job *Job `json:"job,omitempty"`
	// Audited marks a job from an audit log, whose times are those of its first and last request.
	Audited bool   `json:"audited,omitempty"`
	Problem string `json:"problem,omitempty"`
}

// maxNotes bounds the notes on one job.
const maxNotes = 5

func (j *Job) note(text string) {
	if text = clip(text, maxText); len(j.Notes) < maxNotes && !slices.Contains(j.Notes, text) {
		j.Notes = append(j.Notes, text)
	}
}

func byStart(a, b Job) int {
	return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.Application, b.Application), cmp.Compare(a.User, b.User))
}
