package helper

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"sync"
	"time"
)

// After the greeting the admin writes frames, each a length and that many bytes. An empty one is a
// heartbeat. sshd may keep a dead admin's session for hours, and the helper holds the cluster's lock.
const (
	heartbeat  = 10 * time.Second
	maxSilence = time.Minute
)

var errSilence = errors.New("the admin's machine has gone silent")

type frameWriter struct {
	mu     sync.Mutex
	stream io.Writer
}

func (w *frameWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, err := w.stream.Write(binary.BigEndian.AppendUint32(nil, uint32(len(p)))); err != nil || len(p) == 0 {
		return 0, err
	}
	return w.stream.Write(p)
}

func (w *frameWriter) beat(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(heartbeat):
			_, _ = w.Write(nil)
		}
	}
}

// copyFrames copies the frames' bytes until the stream ends. It calls onSilence when a read has waited for patience.
func copyFrames(to io.Writer, stream io.Reader, patience time.Duration, onSilence func()) error {
	watched := watchedReader{stream, time.AfterFunc(patience, onSilence), patience}
	defer watched.timer.Stop()
	buffer := make([]byte, 256<<10)
	for {
		var size uint32
		if err := binary.Read(watched, binary.BigEndian, &size); err != nil {
			return err
		}
		if _, err := io.CopyBuffer(to, io.LimitReader(watched, int64(size)), buffer); err != nil {
			return err
		}
	}
}

// watchedReader runs its timer only while it waits, so a helper that is slow to take its input blames nobody.
type watchedReader struct {
	stream   io.Reader
	timer    *time.Timer
	patience time.Duration
}

func (r watchedReader) Read(p []byte) (int, error) {
	r.timer.Reset(r.patience)
	defer r.timer.Stop()
	return r.stream.Read(p)
}
