package health

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ferry/internal/fleet"
	"ferry/internal/node"
	"ferry/internal/rest"
)

// Scheduler is the active Spark master's or ResourceManager's view.
type Scheduler struct {
	Active string `json:"active"`
	// Live holds the addresses of the workers that can run tasks.
	Live []string `json:"live"`
	// Unhealthy maps addresses to YARN's reason for not using them.
	Unhealthy map[string]string `json:"unhealthy,omitempty"`
	// Draining holds the addresses of the leaving workers that still have containers.
	Draining []string `json:"draining,omitempty"`
	Jobs     []Job    `json:"jobs,omitempty"`

	usable []rest.Worker
}

// Job is an application that runs or waits to.
type Job struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	User string `json:"user"`
}

func (j Job) String() string { return fmt.Sprintf("%s, %.60q, of %s", j.ID, j.Name, j.User) }

// HasRoom reports whether some worker has so many cores and MiB free.
func (s *Scheduler) HasRoom(cores, memory int) bool {
	return slices.ContainsFunc(s.usable, func(w rest.Worker) bool { return w.CoresFree >= cores && w.MemoryFree >= memory })
}

// SchedulerRuns reports whether a Spark master or ResourceManager has a process.
func SchedulerRuns(f *fleet.Fleet) bool {
	return isRunning(f, node.SparkMaster) || isRunning(f, node.ResourceManager)
}

// Workers returns the hosts that should run tasks.
func Workers(f *fleet.Fleet) []*fleet.Member {
	return slices.Concat(f.Hosting(node.SparkWorker), f.Hosting(node.NodeManager))
}

// ReadScheduler asks the active Spark master or ResourceManager.
func ReadScheduler(ctx context.Context, f *fleet.Fleet) (*Scheduler, error) {
	problems := []error{rest.ErrNoneActive}
	for _, m := range slices.Concat(f.Hosting(node.SparkMaster), f.Hosting(node.ResourceManager)) {
		master := rest.Master{Address: webAddress(m, "spark_master_web"), Via: fromHost{m}}
		if master.YARN = m.State.Service(node.ResourceManager) != nil; master.YARN {
			master.Address = webAddress(m, "resourcemanager_web")
		}
		overview, err := master.Overview(ctx)
		if overview != nil {
			return schedulerOf(m.Name, overview), nil
		}
		problems = append(problems, m.Blame(err))
	}
	return nil, errors.Join(problems...)
}

func schedulerOf(active string, overview *rest.Overview) *Scheduler {
	s := &Scheduler{Active: active, Unhealthy: map[string]string{}}
	for _, application := range overview.Running {
		s.Jobs = append(s.Jobs, Job(application))
	}
	for _, worker := range overview.Workers {
		switch worker.State {
		case "ALIVE", "RUNNING": // Spark's word, and YARN's
			s.Live, s.usable = append(s.Live, worker.Host), append(s.usable, worker)
		case "DECOMMISSIONING":
			if worker.Containers > 0 {
				s.Draining = append(s.Draining, worker.Host)
			}
		case "UNHEALTHY":
			s.Unhealthy[worker.Host] = worker.HealthReport
		}
	}
	slices.Sort(s.Live)
	s.Live = slices.Compact(s.Live)
	return s
}
