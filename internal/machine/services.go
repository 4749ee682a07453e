package machine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"ferry/internal/fault"
	"ferry/internal/firewall"
	"ferry/internal/node"
	"ferry/internal/wait"
)

const (
	// treeVariable is in each daemon's environment, so the process itself tells what it was started from.
	treeVariable = "FERRY_TREE="
	outdatedMark = "outdated-"
	startTimeout = 10 * time.Minute
	// pollInterval can be short, since a look costs one read in /proc and one refused connection.
	pollInterval = 25 * time.Millisecond
)

type supervisor interface {
	// start runs a service, in place of any that has its name.
	start(context.Context, node.Service) error
	stop(ctx context.Context, name string) error
	// processes maps live services to their process ids.
	processes(context.Context) (map[string]int, error)
}

func (m *Machine) supervisor() supervisor {
	if m.managesSystem && hasSystemd() {
		return systemdUnits{m.ownsSystemFile}
	}
	return detached{m.Prefix}
}

func (m *Machine) running(ctx context.Context) (map[string]string, error) {
	pids, err := m.supervisor().processes(ctx)
	trees := map[string]string{}
	for name, pid := range pids {
		trees[name] = treeOf(pid)
		if outdated, _ := readText(m.markPath(outdatedMark + name)); outdated != "" && outdated == processID(pid) {
			trees[name] = node.Outdated
		}
	}
	return trees, err
}

// Outdate makes the running processes of some services count as stale, whatever their trees, until they have restarted.
func (m *Machine) Outdate(ctx context.Context, names []string) error {
	pids, err := m.supervisor().processes(ctx)
	for _, name := range names {
		err = errors.Join(err, m.Mark(ctx, Mark{outdatedMark + name, processID(pids[name])}))
	}
	return err
}

// Start makes each service run from its tree, and waits until all are ready. One that already does is left alone.
func (m *Machine) Start(ctx context.Context, services []node.Service) error {
	running, err := m.running(ctx)
	if err != nil {
		return err
	}
	return each(services, func(service node.Service) error {
		var err error
		tree, runs := running[service.Name]
		due := tree != service.Tree || service.Name == node.Firewall && !firewall.Up()
		if due && runs { // first, so that its last words are not taken for the cause of a failure
			err = m.supervisor().stop(ctx, service.Name)
		}
		logStart := logSize(service.Log)
		if due && err == nil {
			err = m.supervisor().start(ctx, service)
		}
		if err == nil {
			err = m.awaitReady(ctx, service)
		}
		if err == nil || ctx.Err() != nil {
			return err
		}
		return fault.Failed("%s did not start: %w%s", service.Name, err, indented(causeIn(service.Log, logStart)+causeIn(service.Log+".out", 0))).
			Fix("mend that and run the command again; the logs are in %s", filepath.Dir(service.Log))
	})
}

func (m *Machine) awaitReady(ctx context.Context, service node.Service) error {
	var pid int
	// A process shows its environment a moment after it was forked.
	if err := await(ctx, 2*time.Second, func() bool {
		pids, _ := m.supervisor().processes(ctx)
		pid = pids[service.Name]
		return pid != 0
	}); err != nil {
		return errors.New("it exited")
	}
	err := await(ctx, startTimeout, func() bool {
		if service.Name == node.Firewall {
			return !alive(pid) || firewall.Up()
		}
		return !alive(pid) || connect(ctx, service.Listens) == nil
	})
	if !alive(pid) {
		return errors.New("it exited")
	}
	return err
}

// Stop ends services. Only the firewall's own end takes its table away.
func (m *Machine) Stop(ctx context.Context, names []string) error {
	err := each(names, func(name string) error { return m.supervisor().stop(ctx, name) })
	if err == nil && slices.Contains(names, node.Firewall) {
		return firewall.Remove()
	}
	return err
}

func each[T any](items []T, work func(T) error) error {
	results := make(chan error)
	for _, item := range items {
		go func() { results <- work(item) }()
	}
	var problems []error
	for range items {
		problems = append(problems, <-results)
	}
	return errors.Join(problems...)
}

func await(ctx context.Context, timeout time.Duration, done func() bool) error {
	return wait.Until(ctx, timeout, pollInterval, func() (bool, error) {
		if done() {
			return true, nil
		}
		return false, fmt.Errorf("it was not ready after %s", timeout)
	})
}
