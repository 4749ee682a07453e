// Package relay brings blobs to hosts. A host keeps what has arrived, checks each chunk before anything
// reads it, and passes it on to its peers while the rest is still on its way.
package relay

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

	"ferry/internal/archive"
	"ferry/internal/outfile"
)

const releaseStride = 8 << 20

// Piece is the rest of a blob, from a chunk's offset to the blob's size.
type Piece struct {
	SHA256       string
	Offset, Size int64
}

// Len is the number of bytes in the piece.
func (p Piece) Len() int64 { return p.Size - p.Offset }

// Depot is a host's folder of blobs during one run. It is safe for concurrent use.
type Depot struct {
	folder   string
	expected []*blob
	byDigest map[string]*blob
	listener io.Closer

	// ctx ends, and with it all waiting, when the depot is closed or its disk fails.
	ctx context.Context
	end context.CancelCauseFunc
}

// Open finds out how much of each expected blob the folder holds. It trusts no file by its name.
func Open(ctx context.Context, folder string, expected []archive.ChunkTable) (*Depot, error) {
	if len(expected) > 0 {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return nil, err
		}
	}
	d := &Depot{folder: folder, byDigest: map[string]*blob{}}
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	for _, table := range expected {
		b := &blob{table: table, path: d.path(table.SHA256), grown: make(chan struct{})}
		d.expected, d.byDigest[table.SHA256] = append(d.expected, b), b
		group.Go(func() error { return b.examine(ctx) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	d.ctx, d.end = context.WithCancelCause(ctx)
	return d, nil
}

func (d *Depot) path(digest string) string { return filepath.Join(d.folder, filepath.Base(digest)) }

// Context ends with the depot, and has its failure as the cause.
func (d *Depot) Context() context.Context { return d.ctx }

// Close frees the port, and ends all transfers and all waiting with an error.
func (d *Depot) Close(cause error) {
	if d.listener != nil {
		_ = d.listener.Close()
	}
	d.end(cause)
}

// Missing lists what has yet to arrive, in the order in which it was expected.
func (d *Depot) Missing() []Piece {
	var missing []Piece
	for _, b := range d.expected {
		if held, whole, _ := b.progress(); !whole {
			missing = append(missing, Piece{b.table.SHA256, held, b.table.Size})
		}
	}
	return missing
}

// Wait returns when nothing is missing, or the depot has ended.
func (d *Depot) Wait() error {
	for _, b := range d.expected {
		if err := b.await(d.ctx, b.table.Size, nil); err != nil {
			return err
		}
	}
	return context.Cause(d.ctx)
}

// Receive takes missing pieces from stream, one after the other, and returns how many arrived whole.
// Each chunk that passed its check is kept. A failure of the disk, unlike one of stream, closes the depot.
func (d *Depot) Receive(stream io.Reader, pieces []Piece) (int, error) {
	for i, piece := range pieces {
		if err := d.byDigest[piece.SHA256].receive(d, stream); err != nil {
			return i, err
		}
	}
	return len(pieces), nil
}

// Read passes an expected blob to use as soon as it begins to arrive. Reads wait for the bytes that they ask for.
// What has been read leaves the page cache, where it would push out the data of running jobs.
func (d *Depot) Read(digest string, use func(io.ReaderAt) error) error {
	return d.byDigest[digest].read(d.ctx, nil, func(bytes io.ReaderAt, file *os.File) error {
		var unreleased int
		return use(readerAtFunc(func(p []byte, offset int64) (int, error) {
			if unreleased += len(p); unreleased >= releaseStride && offset > 0 {
				unreleased = 0
				outfile.Release(file, offset)
			}
			return bytes.ReadAt(p, offset)
		}))
	})
}

// Send writes pieces, one after the other. It passes on unchecked a blob that was not expected here,
// since whoever receives it checks it.
func (d *Depot) Send(w io.Writer, pieces []Piece) error { return d.send(w, pieces, nil) }

// send calls idle before it waits for a chunk, and now and then while it does.
func (d *Depot) send(w io.Writer, pieces []Piece, idle func() error) error {
	buffer := make([]byte, archive.ChunkSize)
	for _, piece := range pieces {
		b := d.byDigest[piece.SHA256]
		if b == nil {
			b = &blob{path: d.path(piece.SHA256), whole: true}
		}
		if err := b.read(d.ctx, idle, func(bytes io.ReaderAt, _ *os.File) error {
			n, err := io.CopyBuffer(struct{ io.Writer }{w}, io.NewSectionReader(bytes, piece.Offset, piece.Len()), buffer)
			if err == nil && n < piece.Len() {
				return io.ErrUnexpectedEOF
			}
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}
