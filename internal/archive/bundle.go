package archive

import (
	"bytes"
	"io"
	"slices"
	"sync"

	"ferry/internal/content"
	"ferry/internal/fault"
)

// Bundle is an open bundle. Whatever it yields has just been checked against Root, so bytes that
// change on the medium after Check are still refused. It is safe for concurrent use.
type Bundle struct {
	Release content.Release
	// Root is the SHA-256 of SHA256SUMS. It identifies the content, whoever signed it, and is the
	// same for a delta and the full bundle.
	Root string
	// Delta is nil for a full bundle.
	Delta      *Delta
	Signatures []Signature
	// Index is the text of index.json. Blob yields what it names.
	Index []byte
	// Size is that of the whole tar.
	Size int64

	signed
	source io.ReaderAt
	media  *media

	metadata, payload        []*entry
	payloadStart, payloadEnd int64
	// held has the blobs that source holds, and tables every artifact, both by digest.
	held   map[string]*entry
	tables map[string]ChunkTable

	strayLock sync.Mutex
	strays    []Stray
	seenKeys  map[string]bool
}

// Has reports whether Blob can yield a digest. A delta lacks what its base holds.
func (b *Bundle) Has(sha256 string) bool { return b.held[sha256] != nil }

// Blob returns the bytes of an artifact or index, checked chunk by chunk as they are read.
func (b *Bundle) Blob(sha256 string) (io.Reader, error) { return b.BlobFrom(sha256, 0) }

// BlobFrom is Blob without the bytes before offset, which is that of a chunk.
func (b *Bundle) BlobFrom(sha256 string, offset int64) (io.Reader, error) {
	e := b.held[sha256]
	switch {
	case e == nil && b.Delta.Omits(sha256):
		return nil, fault.Input("this bundle is a delta and leaves out blob %s", sha256).Fix("'merge' it with %s", b.Delta.Base)
	case e == nil:
		return nil, fault.Failed("the bundle does not hold blob %s", sha256)
	case e.offset < b.payloadStart:
		data, err := b.readWhole(e)
		return io.NewSectionReader(bytes.NewReader(data), offset, e.table.Size-offset), err
	}
	return newChunkReader(io.NewSectionReader(b.source, e.dataOffset()+offset, e.table.Size-offset), e.table, offset, e.label()), nil
}

// Chunks returns the table of any artifact of the release, held or not.
func (b *Bundle) Chunks(sha256 string) (ChunkTable, error) {
	table, found := b.tables[sha256]
	if !found {
		return table, fault.Failed("the bundle has no artifact with SHA-256 %s", sha256)
	}
	return table, nil
}

// WriteMetadata writes the full bundle without its payload, even if this is a delta.
func (b *Bundle) WriteMetadata(w io.Writer) error {
	if err := b.writeIndexes(w); err != nil {
		return err
	}
	return writeTail(w, rootSignatures(b.Signatures))
}

func rootSignatures(signatures []Signature) []Signature {
	return slices.DeleteFunc(slices.Clone(signatures), func(s Signature) bool { return s.OfDelta })
}

func (b *Bundle) writeIndexes(w io.Writer) error {
	for _, e := range b.metadata {
		data, err := b.readWhole(e)
		if err != nil {
			return err
		}
		if _, err := w.Write(encodeFiles(file{e.name, data})); err != nil {
			return err
		}
	}
	return nil
}

func writeTail(w io.Writer, signatures []Signature) error {
	tail, err := encodeTail(signatures)
	if err == nil {
		_, err = w.Write(tail)
	}
	return err
}

// readWhole reads a piece of metadata again.
func (b *Bundle) readWhole(e *entry) ([]byte, error) {
	data := make([]byte, e.table.Size)
	if err := readAt(b.source, data, e.dataOffset()); err != nil {
		return nil, unreadable(e.label(), e.dataOffset(), err)
	}
	if digestOf(data) != e.table.SHA256 {
		return nil, altered("%s changed after it was opened", e.label())
	}
	return data, nil
}

// Close releases the bundle's files.
func (b *Bundle) Close() error { return b.media.Close() }
