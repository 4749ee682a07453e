package output

import (
	"io"
	"os"
	"sync/atomic"
	"time"
)

const (
	// pipeCapacity is the most that a driver can have left unread when it ends.
	pipeCapacity = 1 << 20
	// lingering is how long, in all, the pipe of an ended driver is waited on.
	lingering = time.Second
)

// outlet passes on what a driver writes to a pipe. Unlike exec's own, it neither waits for a child that the
// driver left behind with the pipe, nor drops output because whoever reads it is slow.
type outlet struct {
	in, out *os.File
	ended   atomic.Bool
	done    chan struct{}
}

func newOutlet(to io.Writer) (*outlet, error) {
	out, in, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	o := &outlet{in: in, out: out, done: make(chan struct{})}
	go func() {
		defer close(o.done)
		piece := make([]byte, 32<<10)
		for left, patience := pipeCapacity, lingering; left > 0 && patience > 0; {
			ended, began := o.ended.Load(), time.Now()
			if ended {
				_ = out.SetReadDeadline(began.Add(patience))
			}
			n, err := out.Read(piece)
			if ended {
				left, patience = left-n, patience-time.Since(began)
			}
			_, _ = to.Write(piece[:n])
			if err != nil {
				return
			}
		}
	}()
	return o, nil
}

// finish returns once all that the ended driver wrote has been passed on.
func (o *outlet) finish() {
	_ = o.in.Close()
	o.ended.Store(true)
	_ = o.out.SetReadDeadline(time.Now().Add(lingering))
	<-o.done
	_ = o.out.Close()
}
