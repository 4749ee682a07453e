package relay

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"ferry/internal/archive"
	"ferry/internal/fault"
	"ferry/internal/interrupt"
	"ferry/internal/outfile"
)

// partSuffix marks a blob that is not whole. No blob is trusted by its name, so none needs a sync of its own.
const partSuffix = ".part"

// blob is a file that may still be arriving. Readers get only bytes that passed their chunk's check.
type blob struct {
	table archive.ChunkTable
	path  string

	mu    sync.Mutex
	held  int64
	whole bool
	// grown is closed, and replaced, whenever held or whole changes.
	grown chan struct{}
}

// examine counts the sound chunks at the start of the file, and gives it the name that it deserves.
func (b *blob) examine(ctx context.Context) error {
	file, err := os.Open(b.path)
	if errors.Is(err, fs.ErrNotExist) {
		file, err = os.Open(b.path + partSuffix)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	b.held, err = io.Copy(io.Discard, archive.NewChunkReader(interrupt.Reader(ctx, file), b.table))
	if b.whole = err == nil; ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if file.Name() == b.name() {
		return nil
	}
	return os.Rename(file.Name(), b.name())
}

func (b *blob) name() string {
	if b.whole {
		return b.path
	}
	return b.path + partSuffix
}

func (b *blob) progress() (held int64, whole bool, grown <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.held, b.whole, b.grown
}

// change runs an update under the lock and wakes the readers.
func (b *blob) change(update func() error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	close(b.grown)
	b.grown = make(chan struct{})
	return update()
}

func (b *blob) receive(d *Depot, stream io.Reader) error {
	stored := func(err error) error {
		if err != nil {
			d.Close(fault.Failed("%w", err).Fix("make room on that disk, or mend it, and run the command again; it goes on where it stopped"))
		}
		return context.Cause(d.ctx)
	}
	file, err := os.OpenFile(b.path+partSuffix, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return stored(err)
	}
	held, _, _ := b.progress()
	_, err = io.Copy(writerFunc(func(chunk []byte) (int, error) {
		_, err := outfile.WriteThrough(file, chunk, held)
		if err = stored(err); err != nil {
			return 0, err
		}
		held += int64(len(chunk))
		return len(chunk), b.change(func() error { b.held = held; return nil })
	}), archive.ResumeChunkReader(stream, b.table, held))
	if closeErr := stored(file.Close()); err != nil || closeErr != nil {
		return errors.Join(err, closeErr)
	}
	return stored(b.change(func() error {
		err := os.Rename(b.path+partSuffix, b.path)
		b.whole = err == nil
		return err
	}))
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// await blocks until the first size bytes have arrived, or the whole blob. idle may be nil.
func (b *blob) await(ctx context.Context, size int64, idle func() error) error {
	for {
		held, whole, grown := b.progress()
		if whole || held >= size && held < b.table.Size {
			return nil
		}
		var again <-chan time.Time
		if idle != nil {
			if err := idle(); err != nil {
				return err
			}
			again = time.After(idleInterval)
		}
		select {
		case <-grown:
		case <-again:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (b *blob) read(ctx context.Context, idle func() error, use func(io.ReaderAt, *os.File) error) error {
	if err := b.await(ctx, 1, idle); err != nil {
		return err
	}
	b.mu.Lock()
	file, err := os.Open(b.name())
	b.mu.Unlock()
	if err != nil {
		return err
	}
	return errors.Join(use(readerAtFunc(func(p []byte, offset int64) (int, error) {
		if err := b.await(ctx, offset+int64(len(p)), idle); err != nil {
			return 0, err
		}
		return file.ReadAt(p, offset)
	}), file), file.Close())
}

type readerAtFunc func([]byte, int64) (int, error)

func (f readerAtFunc) ReadAt(p []byte, offset int64) (int, error) { return f(p, offset) }
