// Package interrupt makes work end promptly, and without blame, when its context does.
package interrupt

import (
	"context"
	"io"
)

// Reader returns a reader that fails with the context's error once there is one.
func Reader(ctx context.Context, r io.Reader) io.Reader { return reader{ctx, r} }

type reader struct {
	ctx context.Context
	r   io.Reader
}

func (r reader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.r.Read(p)
}
