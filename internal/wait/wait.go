// Package wait waits for what gives no signal, and so must be asked again and again.
package wait

import (
	"context"
	"time"
)

// Until calls check at once, and then every interval until it is done or the timeout has passed.
// It returns the last call's error, or that of ctx.
func Until(ctx context.Context, timeout, interval time.Duration, check func() (done bool, err error)) error {
	for deadline := time.Now().Add(timeout); ; {
		if done, err := check(); done || time.Now().After(deadline) {
			return err
		}
		if err := Sleep(ctx, interval); err != nil {
			return err
		}
	}
}

// Sleep ends early with the error of ctx.
func Sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(length):
		return nil
	}
}
