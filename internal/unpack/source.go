package unpack

import (
	"context"
	"io"
	"sync"
)

const bufferSize = 256 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// source is an artifact's bytes behind a read-ahead window, so that a zip of small files takes
// few system calls. It is where cancellation is noticed.
type source struct {
	ctx    context.Context
	blob   io.ReaderAt
	size   int64
	budget *budget

	buffer *[bufferSize]byte
	window []byte
	start  int64 // the window's offset in blob
}

func newSource(ctx context.Context, blob io.ReaderAt, size int64) *source {
	return &source{ctx: ctx, blob: blob, size: size, budget: newBudget(size), buffer: buffers.Get().(*[bufferSize]byte)}
}

func (s *source) close() { buffers.Put(s.buffer) }

func (s *source) whole() *io.SectionReader { return io.NewSectionReader(s, 0, s.size) }

func (s *source) ReadAt(p []byte, offset int64) (int, error) {
	if len(p) >= bufferSize && offset >= 0 && offset <= s.size-int64(len(p)) {
		return s.readWhole(p, offset) // the window would only add a copy
	}
	done := 0
	for done < len(p) {
		at := offset + int64(done)
		if at < 0 || at >= s.size {
			return done, io.EOF
		}
		if at < s.start || at >= s.start+int64(len(s.window)) {
			if err := s.slide(at); err != nil {
				return done, err
			}
		}
		done += copy(p[done:], s.window[at-s.start:])
	}
	return done, nil
}

func (s *source) slide(to int64) error {
	s.window = nil
	window := s.buffer[:min(bufferSize, s.size-to)]
	_, err := s.readWhole(window, to)
	if err == nil {
		s.window, s.start = window, to
	}
	return err
}

func (s *source) readWhole(p []byte, offset int64) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	switch n, err := s.blob.ReadAt(p, offset); {
	case n == len(p):
		return n, nil
	case err == io.EOF:
		return 0, io.ErrUnexpectedEOF
	default:
		return 0, err
	}
}
