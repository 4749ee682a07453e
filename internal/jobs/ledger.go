package jobs

import "slices"

// Ledger joins findings, in any order, into one record of each job.
type Ledger struct {
	jobs     map[identity]*Finding
	problems []string
}

// Add takes in a finding.
func (l *Ledger) Add(next Finding) {
	if next.Job == nil {
		l.problems = append(l.problems, next.Problem)
		return
	}
	if l.jobs == nil {
		l.jobs = map[identity]*Finding{}
	}
	id := identity{next.Job.Application, next.Job.User}
	if known := l.jobs[id]; known != nil {
		next = join(*known, next)
	}
	l.jobs[id] = &next
}

// join takes the times and the outcome from an event log and, where YARN made several attempts, from the last.
func join(a, b Finding) Finding {
	if a.Audited && !b.Audited || a.Audited == b.Audited && a.Job.Started.Before(b.Job.Started) {
		a, b = b, a
	}
	job := *a.Job
	job.Read, job.Written = job.Read.with(b.Job.Read), job.Written.with(b.Job.Written)
	for _, note := range b.Job.Notes {
		job.note(note)
	}
	if a.Audited {
		job.Started = b.Job.Started
		if b.Job.Ended.After(job.Ended) {
			job.Ended = b.Job.Ended
		}
	}
	return Finding{Job: &job, Audited: a.Audited}
}

// Report lists the jobs that pass the filter.
func (l *Ledger) Report(cluster string, filter Filter) *Report {
	report := &Report{Cluster: cluster, Jobs: []Job{}, Problems: l.problems}
	for _, finding := range l.jobs {
		job := *finding.Job
		if finding.Audited {
			job.Outcome, job.Detail = Unknown, "it has no event log; the times are of its first and last request to HDFS"
		}
		last := job.Ended
		if last.IsZero() {
			last = job.Started
		}
		if job.Outcome == Running || !last.Before(filter.Since) {
			report.Jobs = append(report.Jobs, job)
		}
	}
	slices.SortFunc(report.Jobs, byStart)
	return report
}
