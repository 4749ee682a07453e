package jobs

import (
	"cmp"
	"fmt"
)

// witnesses is what others than its event log say of a job.
type witnesses struct {
	// exitCode is the one that the launcher stored, or nil.
	exitCode *int
	// alive says that the driver still runs, and condemned that YARN counts the job as failed or killed.
	alive, condemned bool
}

// firstSignalCode and those above it tell of a process that a signal ended.
const firstSignalCode = 129

// conclude returns the job with its outcome. The driver's exit code decides it. An error in the
// event log is only a detail, because the program may have caught it.
func (e *Events) conclude(w witnesses) Job {
	job := e.Job
	// In cluster mode the code is the driver's only if spark-submit stayed to the end.
	if w.exitCode != nil && !e.detached && (!e.clusterMode || *w.exitCode < firstSignalCode) {
		job.ExitCode = w.exitCode
	}
	exit := ""
	if job.ExitCode != nil {
		exit = fmt.Sprintf("the driver ended with exit code %d", *job.ExitCode)
	}
	ended := !job.Ended.IsZero()
	open := !ended && e.openFile != ""
	firstError := cmp.Or(e.failure, e.cutShort)
	switch {
	case job.ExitCode != nil && *job.ExitCode == 0:
		// A query can leave a stage running that it no longer needs, so its cancellation is no error.
		job.Outcome, firstError = Succeeded, e.failure
		if firstError != "" {
			job.Detail = exit
		}
	case open && w.alive && job.ExitCode == nil:
		job.Outcome, firstError = Running, ""
	case open && !e.damaged:
		job.Outcome, job.Detail = Died, cmp.Or(exit, "the driver is gone, and did not end its event log")
	case job.ExitCode != nil:
		job.Outcome, job.Detail = Failed, exit
	case w.condemned && e.clusterMode: // YARN runs the driver, so its status follows from the driver's exit
		job.Outcome, job.Detail = Failed, "YARN counts it as failed or killed"
	case w.condemned:
		job.Outcome, job.Detail = Unknown, "the driver's exit code was not kept; YARN counts the application as failed or killed"
	case !ended:
		job.Outcome, job.Detail = Unknown, "its event log has no end"
	case e.Submission != "" && !e.clusterMode:
		job.Outcome, job.Detail = Unknown, "the application ended, but its launcher has left no exit code: it still runs, or was killed"
	default:
		job.Outcome, job.Detail = Unknown, "the driver's exit code was not kept"
	}
	if firstError != "" {
		job.Detail += "; first error: " + firstError
	}
	return job
}
