package fleet

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"ferry/internal/helper"
)

// Lock keeps other admins out until the fleet is closed. The first reachable host is locked
// before the others, so that of two admins one wins.
func (f *Fleet) Lock(ctx context.Context) error {
	if f.locked {
		return nil
	}
	err := f.lockHosts(ctx)
	if f.locked = err == nil; f.locked && f.OnLock != nil {
		return f.OnLock(ctx)
	}
	return err
}

func (f *Fleet) lockHosts(ctx context.Context) error {
	machine, _ := os.Hostname()
	holder := fmt.Sprintf("%s on %s (process %d) since %s", cmp.Or(os.Getenv("USER"), "someone"), machine, os.Getpid(), time.Now().Format(time.RFC3339))
	for _, first := range f.Members {
		if first.Unreachable != nil {
			continue
		}
		if err := helper.Lock.Do(ctx, first.Helper, holder); err != nil {
			return first.Blame(err)
		}
		return f.Each(func(_ int, m *Member) error {
			if m == first {
				return nil
			}
			return helper.Lock.Do(ctx, m.Helper, holder)
		})
	}
	return f.Unreachable()
}
