package rest

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
)

// Scheduler is the Spark masters or the ResourceManagers.
type Scheduler struct {
	YARN bool `json:"yarn"`
	// Masters are the host:port addresses of their web pages.
	Masters []string `json:"masters"`
}

// ErrNoneActive heads the reasons why no master is in charge.
var ErrNoneActive = errors.New("no Spark master or ResourceManager is active")

// Active returns the master that is in charge.
func (s Scheduler) Active(ctx context.Context) (Master, error) {
	problems := []error{ErrNoneActive}
	for _, address := range s.Masters {
		master := Master{YARN: s.YARN, Address: address}
		active, err := master.isActive(ctx)
		if active {
			return master, nil
		}
		problems = append(problems, err)
	}
	return Master{}, errors.Join(problems...)
}

// Running lists the applications that have not ended.
func (s Scheduler) Running(ctx context.Context) ([]Application, error) {
	master, err := s.Active(ctx)
	if err != nil {
		return nil, err
	}
	return master.Running(ctx)
}

// Failed lists the applications that YARN remembers as failed or killed. A Spark master cannot tell.
func (s Scheduler) Failed(ctx context.Context) ([]Application, error) {
	if !s.YARN {
		return nil, nil
	}
	master, err := s.Active(ctx)
	if err != nil {
		return nil, err
	}
	failed, failedErr := master.yarnApplications(ctx, "finalStatus=FAILED")
	killed, killedErr := master.yarnApplications(ctx, "finalStatus=KILLED")
	return append(failed, killed...), errors.Join(failedErr, killedErr)
}

// Gathering reports whether an application has ended and YARN is still moving its logs to HDFS.
func (s Scheduler) Gathering(ctx context.Context, id string) bool {
	var reply struct {
		App struct{ FinalStatus, LogAggregationStatus string }
	}
	master, err := s.Active(ctx)
	return err == nil && master.ask(ctx, "/ws/v1/cluster/apps/"+url.PathEscape(id), &reply) == nil && reply.App.FinalStatus != "UNDEFINED" &&
		slices.Contains([]string{"NOT_START", "RUNNING"}, reply.App.LogAggregationStatus)
}

// Executors maps the ids of an application's executors to the host:port of their standalone workers' pages,
// as far as the live workers remember. That includes executors that never reached their driver.
func (s Scheduler) Executors(ctx context.Context, id string) map[int]string {
	found := map[int]string{}
	master, err := s.Active(ctx)
	if err != nil {
		return found
	}
	overview, _ := master.sparkOverview(ctx)
	for _, worker := range cmp.Or(overview, new(Overview)).Workers {
		var reply struct {
			Executors, FinishedExecutors []struct {
				ID    int
				AppID string
			}
		}
		page, err := url.Parse(worker.WebUIAddress)
		if err != nil || worker.State != "ALIVE" || GetJSON(ctx, Direct, worker.WebUIAddress+"/json/", &reply) != nil {
			continue
		}
		for _, executor := range append(reply.Executors, reply.FinishedExecutors...) {
			if executor.AppID == id {
				found[executor.ID] = page.Host
			}
		}
	}
	return found
}
