package locker

import (
	"context"
	"sync"
	"time"

	"ferry/fetch"
	"ferry/internal/content"
)

// patience is how long a failure waits for the other steps, so that a quick run tells it only once.
const patience = 2 * time.Second

// runAll returns the errors of all steps together. Since a project's build may take minutes, it
// shows the first one meanwhile.
func (j *job) runAll(ctx context.Context, steps []step) ([][]content.Component, error) {
	running, finish := context.WithCancel(ctx)
	var first sync.Once
	var teller sync.WaitGroup
	defer teller.Wait()
	defer finish()
	tell := func(err error) {
		select {
		case <-running.Done():
		case <-time.After(patience):
			j.ui.Stepf("One step has failed: %v\nThe others go on, to find any further problems. Ctrl-C stops them and keeps the downloads.", err)
		}
	}
	return fetch.Each(steps, func(run step) ([]content.Component, error) {
		components, err := j.withLibraries(ctx, run)
		if err != nil {
			first.Do(func() { teller.Go(func() { tell(err) }) })
		}
		return components, err
	})
}
