package health

import (
	"context"
	"errors"
	"slices"
	"strings"

	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/node"
)

// Status is the state of a whole cluster.
type Status struct {
	Cluster   string       `json:"cluster"`
	Healthy   bool         `json:"healthy"`
	Hosts     []HostStatus `json:"hosts"`
	HDFS      *HDFS        `json:"hdfs,omitempty"`
	Scheduler *Scheduler   `json:"scheduler,omitempty"`
	Pages     []Page       `json:"pages,omitempty"`
	Notes     []string     `json:"notes,omitempty"`
}

// HostStatus is the state of one host.
type HostStatus struct {
	Name      string         `json:"name"`
	Roles     []string       `json:"roles"`
	Reachable bool           `json:"reachable"`
	Bundle    *node.BundleID `json:"bundle,omitempty"`
	Running   []string       `json:"running"`
	Stopped   []string       `json:"stopped"`
}

// Page is a daemon's web page.
type Page struct {
	Service string `json:"service"`
	Host    string `json:"host"`
	URL     string `json:"url"`
}

var pagePorts = map[string]string{
	node.NameNode: "namenode_web", node.SparkMaster: "spark_master_web",
	node.ResourceManager: "resourcemanager_web", node.HistoryServer: "history_web", node.Pages: "pages",
}

// Read describes the cluster. The error lists all that is wrong with it.
func Read(ctx context.Context, f *fleet.Fleet) (*Status, error) {
	status := &Status{Cluster: f.Cluster.Name}
	problems := []error{f.Unreachable(), releaseProblems(f)}
	for _, m := range f.Members {
		problems = append(problems, m.Blame(status.addHost(m)))
	}
	problems = append(problems, status.stoppedDaemons(f))
	problems = append(problems, f.Each(func(_ int, m *fleet.Member) error { return unready(ctx, m) }))
	var err error
	if isRunning(f, node.NameNode) {
		if status.HDFS, err = ReadHDFS(ctx, f); err == nil {
			err = status.HDFS.Problems(f)
			if missing := status.HDFS.MissingBlocks; missing > 0 {
				err = errors.Join(err, fault.Failed("%d HDFS blocks have no live copy", missing).Fix("bring back every DataNode; 'hdfs fsck /' names the files"))
			}
		}
		problems = append(problems, err)
	}
	if SchedulerRuns(f) {
		if status.Scheduler, err = ReadScheduler(ctx, f); err == nil {
			err = status.Scheduler.Problems(f)
		}
		problems = append(problems, err)
	}
	if len(status.Pages) > 0 && len(f.Hosting(node.Firewall)) > 0 && len(f.Cluster.Allow)+len(f.Cluster.AllowUI) == 0 {
		status.Notes = append(status.Notes, "Only the cluster's hosts can open those pages. allow_ui in cluster.toml shows Spark's to others.")
	}
	status.addNotes(ctx, f)
	err = errors.Join(problems...)
	status.Healthy = err == nil
	return status, err
}

// unready reports the daemons that have a process but take no connection.
func unready(ctx context.Context, m *fleet.Member) error {
	if m.State == nil {
		return nil
	}
	var targets []string
	for _, service := range m.State.Services {
		if service.Listens != "" && m.Running[service.Name] != "" {
			targets = append(targets, service.Listens)
		}
	}
	closed, err := fleet.Ask(ctx, m, helper.Unreachable, targets)
	for _, service := range m.State.Services {
		if closed[service.Listens] != "" {
			err = errors.Join(err, fault.Failed("%s is starting, or fails to", service.Name).Fix("if that lasts, read %s", service.Log))
		}
	}
	return err
}

func isRunning(f *fleet.Fleet, service string) bool {
	return slices.ContainsFunc(f.Hosting(service), func(m *fleet.Member) bool { return m.Running[service] != "" })
}

func (s *Status) addHost(m *fleet.Member) error {
	host := HostStatus{Name: m.Name, Roles: m.Roles, Reachable: m.Unreachable == nil, Running: []string{}, Stopped: []string{}}
	defer func() { s.Hosts = append(s.Hosts, host) }()
	if m.Unreachable != nil {
		return nil
	}
	if m.State == nil {
		return fault.Failed("nothing is installed").Fix("run 'ferry-install apply BUNDLE'")
	}
	host.Bundle = &m.State.Bundle
	var problems []error
	for _, service := range m.State.Services {
		tree, running := m.Running[service.Name]
		if !running {
			host.Stopped = append(host.Stopped, service.Name)
			continue
		}
		host.Running = append(host.Running, service.Name)
		if tree != service.Tree {
			problems = append(problems, fault.Failed("%s runs with older settings", service.Name).Fix("run 'ferry-install apply'"))
		}
		if port := pagePorts[service.Name]; port != "" {
			s.Pages = append(s.Pages, Page{service.Name, m.Name, pageURL(m, port)})
		}
	}
	if m.State.Service(node.Firewall) != nil && !m.FirewallUp {
		problems = append(problems, fault.Failed("Ferry's firewall table is absent, so its ports are open to all").Fix("run 'ferry-install start'"))
	}
	return errors.Join(problems...)
}

// stoppedDaemons names those of each host, unless no host runs any.
func (s *Status) stoppedDaemons(f *fleet.Fleet) error {
	var stopped fault.ByHost
	anyRuns := false
	for i, host := range s.Hosts {
		anyRuns = anyRuns || !host.Reachable || slices.ContainsFunc(host.Running, func(name string) bool { return name != node.Firewall })
		if len(host.Stopped) > 0 {
			stopped.Add(host.Name, fault.Failed("not running: %s", strings.Join(host.Stopped, ", ")).
				Fix("run 'ferry-install start'; the logs are in %s", f.Members[i].State.LogDir))
		}
	}
	err := errors.Join(stopped.Problems()...)
	if err != nil && !anyRuns {
		return fault.Failed("the cluster is stopped: no host runs a daemon").
			Fix("run 'ferry-install start'; 'ferry-install audit' shows whether someone stopped it, or an apply did not finish")
	}
	return err
}
