package output

import (
	"cmp"
	"context"
	"slices"
	"time"

	"ferry/internal/fault"
	"ferry/internal/jobs"
	"ferry/internal/rest"
	"ferry/templates"
)

// recentCount is how many of a user's applications are listed, and searched by name.
const recentCount = 30

// Application is one whose logs a user can ask for.
type Application struct {
	ID      string    `json:"application"`
	Name    string    `json:"name"`
	Started time.Time `json:"started"`
}

// eventLogs returns the logs that match, the latest first.
func eventLogs(ctx context.Context, site *jobs.Site, matches func(jobs.EventLog) bool) (logs []jobs.EventLog, err error) {
	err = site.HDFS.Each(ctx, templates.EventLogDir, func(entry rest.Entry) error {
		if log, isLog := jobs.AsEventLog(entry); isLog && matches(log) {
			logs = append(logs, log)
		}
		return nil
	})
	slices.SortFunc(logs, func(a, b jobs.EventLog) int { return cmp.Compare(b.Modified, a.Modified) })
	return logs, err
}

// Recent lists the user's latest applications, the latest first.
func Recent(ctx context.Context, site *jobs.Site) ([]Application, error) {
	logs, err := eventLogs(ctx, site, func(log jobs.EventLog) bool { return log.Owner == site.HDFS.User })
	recent := []Application{}
	for _, log := range logs[:min(len(logs), recentCount)] {
		if !slices.ContainsFunc(recent, func(a Application) bool { return a.ID == log.Application }) {
			events, _ := site.ReadStart(ctx, log) // a damaged log only lacks a name
			recent = append(recent, Application{log.Application, events.Job.Name, events.Job.Started})
		}
	}
	return recent, err
}

// resolve takes an application's id, or the name of one of the user's recent ones.
func resolve(ctx context.Context, site *jobs.Site, application string) (id string, err error) {
	if log, isID := jobs.AsEventLog(rest.Entry{Name: application}); isID {
		return log.Application, nil
	}
	recent, err := Recent(ctx, site)
	if err != nil {
		return "", err
	}
	if i := slices.IndexFunc(recent, func(a Application) bool { return a.Name == application }); i >= 0 {
		return recent[i].ID, nil
	}
	return "", fault.Input("%q is neither an application's id nor the name of one of your last %d", application, recentCount).Fix("run spark-logs alone to list them")
}
