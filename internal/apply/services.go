package apply

import (
	"context"
	"errors"
	"slices"
	"strings"

	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/node"
)

// Each wave starts when the one before is ready, and they stop in reverse.
var (
	quorumWave = []string{node.ZooKeeper, node.JournalNode}
	masterWave = []string{node.NameNode, node.SparkMaster, node.ResourceManager}
	workerWave = []string{node.ZKFC, node.SecondaryNameNode, node.DataNode, node.SparkWorker, node.NodeManager}
	// The history server and the catalog will not start without their folders in HDFS.
	lastWave = []string{node.HistoryServer, node.Catalog, node.Pages}
)

// Start starts what is installed on a locked fleet, and waits until it serves. It formats nothing.
func Start(ctx context.Context, f *fleet.Fleet) error { return (&startup{Fleet: f}).run(ctx) }

// Stop ends every daemon of a locked fleet. The firewall stays, since drivers may still run.
func Stop(ctx context.Context, f *fleet.Fleet) error {
	return stopWaves(ctx, f, func(_ int, name string) bool { return name != node.Firewall })
}

// stopWaves ends the chosen daemons of each host, those that depend on others first.
func stopWaves(ctx context.Context, f *fleet.Fleet, chosen func(host int, name string) bool) error {
	var problems []error
	for _, wave := range [][]string{slices.Concat(lastWave, workerWave), masterWave, quorumWave, {node.Firewall}} {
		problems = append(problems, f.Each(func(i int, m *fleet.Member) error {
			return stopOn(ctx, m, slices.DeleteFunc(slices.Clone(wave), func(name string) bool { return !chosen(i, name) })...)
		}))
	}
	return errors.Join(problems...)
}

func stopOn(ctx context.Context, m *fleet.Member, names ...string) error {
	if len(names) == 0 {
		return nil
	}
	for _, name := range names {
		delete(m.Running, name)
	}
	return helper.Stop.Do(ctx, m.Helper, names)
}

// startWave starts the chosen services of some kinds on all hosts at once.
func startWave(ctx context.Context, f *fleet.Fleet, names []string, chosen func(*fleet.Member, string) bool) error {
	var starting []string
	for _, name := range names {
		if slices.ContainsFunc(f.Hosting(name), func(m *fleet.Member) bool { return chosen(m, name) && m.Running[name] != m.State.Service(name).Tree }) {
			starting = append(starting, name)
		}
	}
	if len(starting) > 0 {
		f.UI.Stepf("Starting %s", strings.Join(starting, ", "))
	}
	return f.Each(func(_ int, m *fleet.Member) error {
		return startOn(ctx, m, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !chosen(m, name) })...)
	})
}

// startOn returns once those of the services that the host has run from their trees and are ready.
func startOn(ctx context.Context, m *fleet.Member, names ...string) error {
	var services []node.Service
	for _, name := range names {
		if service := m.State.Service(name); service != nil {
			services = append(services, *service)
		}
	}
	if len(services) == 0 {
		return nil
	}
	if m.Running == nil {
		m.Running = map[string]string{}
	}
	for _, service := range services {
		m.Running[service.Name] = service.Tree
	}
	return helper.Start.Do(ctx, m.Helper, services)
}
