package rest

import (
	"cmp"
	"context"
	"math"
)

// Master is one Spark master or ResourceManager.
type Master struct {
	YARN bool
	// Address is the host:port of its web page.
	Address string
	Via     Client
}

// Application is one that the scheduler knows.
type Application struct{ ID, Name, User string }

// Overview is what an active master knows.
type Overview struct {
	Workers []Worker
	// Running has the applications that have not ended.
	Running []Application
}

// Worker is a Spark worker or a NodeManager. A Spark master's list decodes into it.
type Worker struct {
	// State is in the master's own words.
	Host, State string
	// MemoryFree is in MiB.
	CoresFree, MemoryFree int
	// WebUIAddress is only a Spark worker's.
	WebUIAddress string
	// HealthReport and Containers are only a NodeManager's.
	HealthReport string
	Containers   int
}

// Overview returns nil for a standby.
func (m Master) Overview(ctx context.Context) (*Overview, error) {
	if !m.YARN {
		return m.sparkOverview(ctx)
	}
	if active, err := m.isActive(ctx); !active {
		return nil, err
	}
	workers, err := m.nodeManagers(ctx)
	if err != nil {
		return nil, err
	}
	running, err := m.Running(ctx)
	if err != nil {
		return nil, err
	}
	return &Overview{workers, running}, nil
}

// Running lists the applications that have not ended. The master is the active one.
func (m Master) Running(ctx context.Context) ([]Application, error) {
	if m.YARN {
		return m.yarnApplications(ctx, "states=SUBMITTED,ACCEPTED,RUNNING")
	}
	overview, err := m.sparkOverview(ctx)
	if overview == nil {
		return nil, cmp.Or(err, ErrNoneActive)
	}
	return overview.Running, nil
}

func (m Master) isActive(ctx context.Context) (bool, error) {
	if !m.YARN {
		overview, err := m.sparkOverview(ctx)
		return overview != nil, err
	}
	var info struct{ ClusterInfo struct{ HAState string } }
	err := m.ask(ctx, "/ws/v1/cluster/info", &info)
	return err == nil && info.ClusterInfo.HAState == "ACTIVE", err
}

func (m Master) sparkOverview(ctx context.Context) (*Overview, error) {
	var reply struct {
		Status     string
		Workers    []Worker
		ActiveApps []Application
	}
	if err := m.ask(ctx, "/json/", &reply); err != nil || reply.Status != "ALIVE" {
		return nil, err
	}
	return &Overview{reply.Workers, reply.ActiveApps}, nil
}

func (m Master) nodeManagers(ctx context.Context) (workers []Worker, err error) {
	var reply struct {
		Nodes struct {
			Node []struct {
				NodeHostName, State, HealthReport string
				AvailMemoryMB, NumContainers      int
			}
		}
	}
	err = m.ask(ctx, "/ws/v1/cluster/nodes", &reply)
	for _, n := range reply.Nodes.Node {
		// YARN's scheduler counts memory alone.
		workers = append(workers, Worker{
			Host: n.NodeHostName, State: n.State, CoresFree: math.MaxInt, MemoryFree: n.AvailMemoryMB, HealthReport: n.HealthReport, Containers: n.NumContainers,
		})
	}
	return workers, err
}

func (m Master) yarnApplications(ctx context.Context, filter string) ([]Application, error) {
	var reply struct{ Apps struct{ App []Application } }
	err := m.ask(ctx, "/ws/v1/cluster/apps?deSelects=resourceRequests&"+filter, &reply)
	return reply.Apps.App, err
}

func (m Master) ask(ctx context.Context, path string, into any) error {
	return GetJSON(ctx, m.Via, "http://"+m.Address+path, into)
}
