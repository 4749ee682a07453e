// Package fleet holds a helper on each host of a cluster, and works on all of them at once.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"ferry/hosts"
	"ferry/hosts/transport"
	"ferry/internal/archive"
	"ferry/internal/fault"
	"ferry/internal/helper"
	"ferry/internal/node"
	"ferry/internal/term"
)

// answerTimeout bounds the calls that only look, since a dead disk or mount can block them for good.
const answerTimeout = time.Minute

// Fleet is a cluster's hosts, in the order of cluster.toml.
type Fleet struct {
	Cluster *hosts.Cluster
	Members []*Member
	UI      *term.UI
	// OnLock, if set, runs once the lock is held and before anything changes.
	OnLock func(context.Context) error

	locked bool
	// newBundleName is the name and version of the bundle that the command was given, if any.
	newBundleName string
}

// Member is one host.
type Member struct {
	*hosts.Host
	// Unreachable is set instead of Helper on a host that did not answer.
	Unreachable error
	Helper      *helper.Client
	node.Installed

	conn transport.Conn
}

// Connect starts a helper on every host that answers and reads what is installed there.
// bundle, which may be nil, supplies the helper for other architectures.
func Connect(ctx context.Context, cluster *hosts.Cluster, bundle *archive.Bundle, ui *term.UI) *Fleet {
	f := &Fleet{Cluster: cluster, UI: ui}
	if bundle != nil {
		f.newBundleName = bundle.Release.Name + " " + bundle.Release.Version
	}
	dialer, programs := transport.NewDialer(ui), &helper.Programs{Bundle: bundle}
	var group sync.WaitGroup
	for _, host := range cluster.Hosts {
		m := &Member{Host: host}
		f.Members = append(f.Members, m)
		group.Go(func() { m.Unreachable = m.connect(ctx, cluster, dialer, programs) })
	}
	group.Wait()
	ui.RedactSecrets(f.Secrets()...)
	return f.dropRemoved()
}

func (m *Member) connect(ctx context.Context, cluster *hosts.Cluster, dialer *transport.Dialer, programs *helper.Programs) (err error) {
	if cluster.Local {
		m.conn = transport.Local()
	} else if m.conn, err = dialer.Dial(ctx, m.SSH); err != nil {
		return err
	}
	if m.Helper, err = helper.Launch(ctx, m.conn, cluster, programs); err != nil {
		return err
	}
	m.Installed, err = Ask(ctx, m, helper.Installed, false)
	return err
}

// Ask makes a call that should answer promptly.
func Ask[Request, Response any](ctx context.Context, m *Member, op helper.Operation[Request, Response], request Request) (Response, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, answerTimeout,
		fault.Failed("no answer within %s", answerTimeout).Fix("look for a hung disk, network mount or name service on that host"))
	defer cancel()
	return op.Call(ctx, m.Helper, request)
}

// Close ends all helpers and connections.
func (f *Fleet) Close() {
	var group sync.WaitGroup
	for _, m := range f.Members {
		group.Go(func() {
			if m.Helper != nil {
				m.Helper.Close()
			}
			if m.conn != nil {
				_ = m.conn.Close()
			}
		})
	}
	group.Wait()
}

// Each works on all reachable hosts at once, and reports every failure under its host's name.
func (f *Fleet) Each(work func(index int, m *Member) error) error {
	problems := make([]error, len(f.Members))
	var group sync.WaitGroup
	for i, m := range f.Members {
		if m.Unreachable == nil {
			group.Go(func() { problems[i] = m.Blame(work(i, m)) })
		}
	}
	group.Wait()
	return errors.Join(problems...)
}

// Blame puts the host's name before an error, which may be nil.
func (m *Member) Blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", m.Name, err)
}

// Unreachable reports all hosts that did not answer.
func (f *Fleet) Unreachable() error {
	var silent fault.ByHost
	for _, m := range f.Members {
		silent.Add(m.Name, m.Unreachable)
	}
	return errors.Join(silent.Problems()...)
}

// Hosting returns the reachable hosts whose state lists a service.
func (f *Fleet) Hosting(service string) []*Member {
	return slices.DeleteFunc(slices.Clone(f.Members), func(m *Member) bool { return m.State.Service(service) == nil })
}

// Find returns the host with a name, or nil.
func (f *Fleet) Find(name string) *Member {
	for _, m := range f.Members {
		if m.Name == name {
			return m
		}
	}
	return nil
}

// RequireOwn fails if any host holds another cluster.
func (f *Fleet) RequireOwn() error {
	return f.Each(func(_ int, m *Member) error {
		if m.HasOtherPrefix() {
			return fault.Check("this host runs a Ferry cluster under another prefix than %s", f.Cluster.Prefix).Fix("check the cluster file")
		}
		if m.State != nil && m.State.Cluster != f.Cluster.Name {
			return fault.Check("this host belongs to cluster %s, not %s", m.State.Cluster, f.Cluster.Name).Fix("check the cluster file")
		}
		return nil
	})
}

// RequireInstalled fails unless some host holds this cluster and none holds another.
func (f *Fleet) RequireInstalled() error {
	if err := f.RequireOwn(); err != nil || f.Latest() != nil {
		return err
	}
	if err := f.Unreachable(); err != nil {
		return err
	}
	return fault.Failed("nothing is installed under %s", f.Cluster.Prefix).Fix("run 'ferry-install apply BUNDLE' first")
}
