package interrupt

import (
	"context"
	"time"
)

// signalLag is ample time for a signal that was already sent to cancel a context.
const signalLag = 100 * time.Millisecond

// Caused reports whether a failure that was just seen is to be put down to an interrupt. A terminal sends
// Ctrl-C to child programs too, and one of them can die of it before this program's context has ended.
func Caused(ctx context.Context) bool {
	select {
	case <-ctx.Done():
	case <-time.After(signalLag):
	}
	return ctx.Err() != nil
}
