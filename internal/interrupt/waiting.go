package interrupt

import (
	"context"
	"io"
)

// Waiting is Reader for input that may never come, such as a terminal's. It abandons a read that is under way.
func Waiting(ctx context.Context, r io.Reader) io.Reader { return Reader(ctx, waiting{ctx, r}) }

type waiting reader

func (w waiting) Read(p []byte) (int, error) {
	var (
		n    int
		err  error
		own  = make([]byte, len(p))
		done = make(chan struct{})
	)
	go func() {
		defer close(done)
		n, err = w.r.Read(own)
	}()
	select {
	case <-done:
		if err != nil && Caused(w.ctx) { // the writer died of it, so this is not the input's end
			return 0, w.ctx.Err()
		}
		return copy(p, own[:n]), err
	case <-w.ctx.Done():
		return 0, w.ctx.Err()
	}
}
