package rest

import (
	"context"
	"errors"
	"io/fs"
	"path"

	"golang.org/x/sync/errgroup"
)

// walkConcurrency leaves some of a NameNode's ten default handlers to jobs.
const walkConcurrency = 8

// WalkFiles calls visit concurrently for each file under root, until it returns an error.
// Paths that are deleted meanwhile are skipped.
func (h *HDFS) WalkFiles(ctx context.Context, root string, visit func(path string, file Entry) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(walkConcurrency)
	var walk func(string, Entry) error
	walk = func(current string, entry Entry) (err error) {
		if entry.IsDir() {
			err = h.Each(ctx, current, func(child Entry) error {
				task := func() error { return walk(path.Join(current, child.Name), child) }
				if group.TryGo(task) {
					return ctx.Err()
				}
				return task()
			})
		} else {
			err = visit(current, entry)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	}
	group.Go(func() error { return walk(root, Entry{Type: "DIRECTORY"}) })
	return group.Wait()
}
