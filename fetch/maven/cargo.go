package maven

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"ferry/fetch"
	"ferry/internal/fault"
	"ferry/internal/term"
)

// need says how much the bundle depends on a file.
type need int

const (
	needPOM       need = iota // a loser, of which Maven still reads the POM
	needCandidate             // wins only beside some other choice of packages
	needWinner
)

// parallelOrders bounds the goroutines; the store and the client bound the requests.
const parallelOrders = 64

// cargo gathers the files of a repository. It is safe for concurrent use.
type cargo struct {
	store *store
	ui    *term.UI
	mu    sync.Mutex
	files map[coordinate]*file
}

func newCargo(files *store, ui *term.UI) *cargo {
	return &cargo{store: files, ui: ui, files: map[coordinate]*file{}}
}

// order asks for a file and the POMs that one reader needs to use it.
type order struct {
	reader *reader
	path   chain
	need   need
}

func (s selection) orders(r *reader, n need) (orders []order) {
	for _, path := range s {
		orders = append(orders, order{r, path, n})
	}
	return orders
}

// load fetches everything that it can. It fails for each winner that is missing and each file that is
// damaged, and warns of a missing candidate.
func (c *cargo) load(ctx context.Context, orders []order) error {
	slices.SortStableFunc(orders, func(a, b order) int { return int(b.need - a.need) })
	failures := make([]error, len(orders))
	var group errgroup.Group
	group.SetLimit(parallelOrders)
	for i, o := range orders {
		group.Go(func() error {
			failures[i] = c.fill(ctx, o, o.path.last(), 0)
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	var problems []error
	reported := map[coordinate]bool{}
	for i, o := range orders {
		err := failures[i]
		if err == nil || reported[o.path.last()] {
			continue
		}
		reported[o.path.last()] = true
		// Ivy's reading is Ferry's model of it, so only a file that is really missing counts against it.
		if errors.Is(err, fetch.ErrMismatch) || o.need == needWinner && (!o.reader.ivy || errors.Is(err, fetch.ErrUnavailable)) {
			if _, explained := errors.AsType[*fault.Error](err); !explained {
				err = fault.Failed("%w", err).Fix("choose another version, or leave it out with maven.exclude")
			}
			problems = append(problems, fmt.Errorf("%s: %w", o.path, err))
		} else if o.need != needPOM {
			cause, _, _ := strings.Cut(err.Error(), "\n")
			c.ui.Warnf("the repository may not serve every use of %s: %s", o.path, cause)
		}
	}
	return errors.Join(problems...)
}

func (c *cargo) fill(ctx context.Context, o order, wanted coordinate, moves int) error {
	wanted, err := o.reader.store.choose(ctx, wanted)
	if err != nil {
		return err
	}
	m, err := o.reader.model(ctx, wanted)
	if err != nil {
		return err
	}
	if err := c.add(ctx, o.reader.store, m.poms...); err != nil || o.need == needPOM {
		return err
	}
	if m.movedTo != nil && moves < maxLineage {
		return c.fill(ctx, o, m.dependenciesOf(wanted)[0].coordinate, moves+1)
	}
	err = c.add(ctx, o.reader.store, wanted)
	if m.packaging == extPOM && wanted.classifier == "" && (errors.Is(err, fetch.ErrNotFound) || errors.Is(err, fetch.ErrOffline)) {
		return nil // few of these have a jar as well
	}
	return err
}

func (c *cargo) add(ctx context.Context, from *store, coordinates ...coordinate) error {
	for _, wanted := range coordinates {
		f, err := from.get(ctx, wanted)
		if err != nil {
			return err
		}
		c.addFile(wanted, f)
	}
	return nil
}

func (c *cargo) addFile(key coordinate, f *file) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.files[key] = f
}
