package helper

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"ferry/internal/fault"
	"ferry/internal/machine"
)

// maxPiece bounds one piece of a download.
const maxPiece = 256 << 10

// Serve answers calls until input ends or falls silent, which also cancels the call in progress.
func Serve(ctx context.Context, input io.Reader, output io.Writer) error {
	if pipe, ok := input.(*os.File); ok {
		_, _ = unix.FcntlInt(pipe.Fd(), unix.F_SETPIPE_SZ, 1<<20) // so that sshd seldom waits for the helper
	}
	// gob reads no further than it must from a bufio.Reader, so other bytes can follow a value.
	raw, out := bufio.NewReader(input), gob.NewEncoder(output)
	m, err := greet(gob.NewDecoder(raw), out)
	if m == nil {
		return err
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	// Reading ahead is how the helper notices, in the middle of a long call, that the admin has gone.
	pipeOut, pipeIn := io.Pipe()
	go func() {
		pipeIn.CloseWithError(copyFrames(pipeIn, raw, maxSilence, func() { cancel(errSilence) }))
		cancel(nil)
	}()
	defer context.AfterFunc(ctx, func() { _ = pipeIn.Close() })()

	done := make(chan error, 1)
	go func() { done <- answer(ctx, m, bufio.NewReader(pipeOut), out) }()
	select {
	case err = <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err = <-done:
		return err
	case <-time.After(heartbeat): // a write to a dead link never returns
		return context.Cause(ctx)
	}
}

// greet returns no machine if the conversation is over.
func greet(in *gob.Decoder, out *gob.Encoder) (*machine.Machine, error) {
	var hello greeting
	if err := in.Decode(&hello); err != nil {
		return nil, err
	}
	if hello.Protocol != protocolVersion {
		return nil, reply(out, nil, fault.Failed("the helper for this architecture speaks protocol %d, and this installer %d", protocolVersion, hello.Protocol).
			Fix("use the installer that the bundle carries"))
	}
	m, err := machine.New(hello.Prefix, hello.ManagesSystem)
	if err := errors.Join(err, reply(out, None(false), err)); err != nil {
		return nil, err
	}
	return m, nil
}

func answer(ctx context.Context, m *machine.Machine, stream *bufio.Reader, out *gob.Encoder) error {
	in := gob.NewDecoder(stream)
	for {
		var name string
		if err := in.Decode(&name); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		handler, known := handlers[name]
		if !known {
			return fmt.Errorf("unknown operation %q", name)
		}
		response, err := handler.serve(ctx, m, call{in, callBytes{stream, out}})
		// After a failed upload the rest of the stream is payload, not calls.
		if replyErr := reply(out, response, err); replyErr != nil || err != nil && handler.isUpload {
			return replyErr
		}
	}
}

type callBytes struct {
	io.Reader
	out *gob.Encoder
}

func (b callBytes) Write(p []byte) (int, error) {
	for piece := range slices.Chunk(p, maxPiece) {
		if err := b.out.Encode(status{Data: piece}); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func reply(out *gob.Encoder, response any, err error) error {
	if err != nil {
		return out.Encode(status{Code: fault.CodeOf(err), Message: err.Error()})
	}
	return errors.Join(out.Encode(status{}), out.Encode(response))
}
