package apply

import (
	"context"

	"ferry/internal/fleet"
	"ferry/internal/node"
	"ferry/internal/plan"
)

// startup brings each daemon to run from its tree: at once if it is stopped, and in turn if it runs from another.
type startup struct {
	*fleet.Fleet
	storage plan.Storage
	// users get a home in HDFS, besides those in cluster.toml.
	users []string
	// folders lists those in HDFS that it created or changed.
	folders []string
}

func (s *startup) run(ctx context.Context) error {
	f := s.Fleet
	all := func(names ...string) func() error {
		return func() error { return startWave(ctx, f, names, func(*fleet.Member, string) bool { return true }) }
	}
	stopped := func(names []string, except string) func() error {
		return func() error {
			return startWave(ctx, f, names, func(m *fleet.Member, name string) bool { return m.Name != except && !isStale(m, name) })
		}
	}
	unread := unreadLists(f)
	second := s.storage.Bootstrap
	if standby := rollingBackStandby(f); standby != nil {
		second = standby.Name
	}
	for _, step := range []func() error{
		all(node.Firewall),
		func() error { return seedJournals(ctx, f, s.storage) },
		stopped(quorumWave, ""),
		func() error { return rollQuorum(ctx, f) },
		func() error { return createNamespace(ctx, f, s.storage) },
		stopped(masterWave, second),
		func() error { return copyNamespace(ctx, f, s.storage) },
		stopped(masterWave, ""),
		func() error { return rollMasters(ctx, f) },
		func() error { return rereadLists(ctx, f, unread) },
		stopped(workerWave, ""),
		all(node.SecondaryNameNode),
		func() error { return rollWorkers(ctx, f) },
		func() error { return s.openHDFS(ctx) },
		all(lastWave...),
		func() error { return awaitWorkers(ctx, f) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) start(ctx context.Context) error {
	if r.NoStart {
		return nil
	}
	storage, err := r.plan.Storage()
	if err != nil {
		return err
	}
	s := &startup{Fleet: r.Fleet, storage: storage}
	for _, host := range r.plan.Hosts {
		if host.Desired.State.Submits {
			s.users = append(s.users, host.Facts.Users...)
		}
	}
	err = s.run(ctx)
	if r.result.Folders = s.folders; len(s.folders) > 0 {
		r.result.Changed = true
	}
	return err
}
