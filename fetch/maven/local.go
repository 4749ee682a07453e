package maven

import (
	"context"
	"errors"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"ferry/manifest"
)

// importLocal adds every artifact of the local repository, and the parents and BOMs that it lacks.
// It returns the names of the modules that have more than a POM.
func (c *cargo) importLocal(ctx context.Context, r *reader, m *manifest.Manifest) (names []string, err error) {
	var held []coordinate
	var orders []order
	for _, path := range slices.Sorted(maps.Keys(m.Maven.LocalFiles)) {
		file, ok := parsePath(path)
		if !ok {
			continue // such as the time-stamped twin of a snapshot
		}
		held = append(held, file)
		if file.extension != extPOM {
			names, orders = append(names, file.name()), append(orders, order{r, chain{file}, needCandidate})
		}
	}
	if len(held) == 0 {
		return nil, m.TOML.Errorf("maven.local", "%s holds no Maven artifact", m.Maven.Local).Fix(`name the folder that holds org/ and com/, such as "~/.m2/repository"`)
	}
	failures := make([]error, len(held))
	var group errgroup.Group
	group.SetLimit(parallelOrders)
	for i, file := range held {
		group.Go(func() error {
			failures[i] = c.add(ctx, c.store, file)
			return ctx.Err()
		})
	}
	if err := errors.Join(group.Wait(), errors.Join(failures...)); err != nil {
		return nil, err
	}
	return names, c.load(ctx, orders)
}
