package machine

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"golang.org/x/sys/unix"

	"ferry/internal/node"
	"ferry/internal/relay"
)

// maxUnpackers bounds the helper's memory on a host with many cores.
const maxUnpackers = 6

// Staging asks for trees to be added to the store.
type Staging struct {
	Trees []node.Tree
	// Sources are this host's, from relay.Route.
	Sources map[string][]string
	// Into, if set, is a folder in the store that takes the trees instead. They hold what they would in the store itself.
	Into string
}

// Begin starts to pull blobs from peers and to build trees from them as they arrive.
func (s *Stager) Begin(request Staging) {
	// Spare processors keep Go's scheduler from handing one over at each slow write.
	runtime.GOMAXPROCS(runtime.NumCPU() + maxUnpackers)
	s.intake, s.built = s.depot.Fill(request.Sources, s.key), make(chan struct{})
	go func() {
		defer close(s.built)
		if s.err = s.machine.build(s.depot, request); s.err != nil {
			s.depot.Close(s.err)
		}
	}()
}

// build makes trees beside the store, syncs them, and only then gives them their names.
func (m *Machine) build(depot *relay.Depot, request Staging) error {
	workshop, destination := m.Prefix.Store()+"/.staging", filepath.Join(m.Prefix.Store(), request.Into)
	if err := errors.Join(os.RemoveAll(workshop), os.MkdirAll(workshop, 0o755), os.MkdirAll(destination, 0o755)); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(workshop) }()

	var drafts []*draft
	for _, tree := range request.Trees {
		d, err := newDraft(tree, workshop, m.Prefix)
		if err != nil {
			return err
		}
		defer d.close()
		drafts = append(drafts, d)
	}
	if err := fill(drafts, depot); err != nil {
		return err
	}
	if err := withFolder(workshop, func(folder *os.File) error { return unix.Syncfs(int(folder.Fd())) }); err != nil {
		return err
	}
	for _, d := range drafts {
		if request.Into == "" && m.isPruned(d.Name) {
			if err := os.Rename(m.Prefix.Tree(d.Name), filepath.Join(workshop, d.Name+prunedMarker)); err != nil {
				return err
			}
		}
		if err := os.Rename(filepath.Join(workshop, d.Name), filepath.Join(destination, d.Name)); err != nil {
			return err
		}
	}
	return withFolder(destination, (*os.File).Sync)
}

// fill unpacks and compiles while blobs arrive. Each step waits only for what it reads,
// and the first to fail ends the others by closing the depot.
func fill(drafts []*draft, depot *relay.Depot) error {
	ctx, slots := depot.Context(), make(chan struct{}, min(runtime.NumCPU(), maxUnpackers))
	check := func(err error) {
		if err != nil {
			depot.Close(err)
		}
	}
	var steps sync.WaitGroup
	for _, d := range drafts {
		for _, artifact := range d.Artifacts {
			slots <- struct{}{}
			steps.Go(func() {
				defer func() { <-slots }()
				check(d.place(ctx, artifact, depot))
			})
		}
		steps.Go(func() { check(d.finish(ctx, drafts)) })
	}
	steps.Wait()
	return depot.Wait()
}
