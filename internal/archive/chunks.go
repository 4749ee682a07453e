package archive

import (
	"bytes"
	"crypto/sha256"
	"encoding"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash"
	"io"

	"ferry/internal/fault"
)

// ChunkSize is the unit in which a blob is checked.
const ChunkSize = 256 << 10

// ChunkTable lets each chunk of a blob be checked alone. It holds SHA-256's chaining value at every
// chunk boundary, so one pass yields both the table and the digest, and checking all chunks, in any
// order, proves the digest.
type ChunkTable struct {
	SHA256 string
	Size   int64
	// States has 32 bytes for each chunk but the last, which ends in the digest.
	States []byte
}

// An empty blob has one empty chunk, so that its digest is checked like any other.
func chunkCount(size int64) int64 { return max(1, (size+ChunkSize-1)/ChunkSize) }

func statesSize(size int64) int64 { return (chunkCount(size) - 1) * sha256.Size }

func (t ChunkTable) chunkSize(index int64) int64 { return min(ChunkSize, t.Size-index*ChunkSize) }

func (t ChunkTable) state(index int64) []byte { return t.States[index*sha256.Size:][:sha256.Size] }

// matches reports whether data is the chunk with the given index.
func (t ChunkTable) matches(index int64, data []byte) bool {
	digest := sha256.New()
	if index > 0 && resume(digest, t.state(index-1), index*ChunkSize) != nil {
		return false
	}
	digest.Write(data)
	if index == chunkCount(t.Size)-1 {
		return hex.EncodeToString(digest.Sum(nil)) == t.SHA256
	}
	state, err := chainingValue(digest)
	return err == nil && len(data) == ChunkSize && bytes.Equal(state, t.state(index))
}

// crypto/sha256 saves its state as this tag, the chaining value, a partial block and the length.
// Package hash promises that later releases of Go still read it.
const savedStateTag = "sha\x03"

func chainingValue(digest hash.Hash) ([]byte, error) {
	saved, err := digest.(encoding.BinaryMarshaler).MarshalBinary()
	if err != nil {
		return nil, err
	}
	return saved[len(savedStateTag):][:sha256.Size], nil
}

func resume(digest hash.Hash, state []byte, length int64) error {
	saved := append([]byte(savedStateTag), state...)
	saved = append(saved, zeros[:sha256.BlockSize]...)
	saved = binary.BigEndian.AppendUint64(saved, uint64(length))
	return digest.(encoding.BinaryUnmarshaler).UnmarshalBinary(saved)
}

// NewChunkReader returns the blob that r starts with. It yields only chunks that matched the table,
// and takes no more than the blob's size from r. Damage is a fault.Untrusted; if r ends early, the
// error wraps io.ErrUnexpectedEOF.
func NewChunkReader(r io.Reader, table ChunkTable) io.Reader { return ResumeChunkReader(r, table, 0) }

// ResumeChunkReader is NewChunkReader for an r that starts at offset, which is that of a chunk.
func ResumeChunkReader(r io.Reader, table ChunkTable, offset int64) io.Reader {
	return newChunkReader(r, table, offset, "blob "+table.SHA256)
}

func newChunkReader(r io.Reader, table ChunkTable, offset int64, label string) io.Reader {
	reader := &chunkReader{source: r, table: table, label: label, next: offset / ChunkSize}
	if table.Size < 0 || int64(len(table.States)) != statesSize(table.Size) {
		reader.err = fault.Untrusted("the chunk table of %s does not fit its size", label)
	}
	return reader
}

type chunkReader struct {
	source  io.Reader
	table   ChunkTable
	label   string
	next    int64
	buffer  []byte
	checked []byte
	err     error
}

func (r *chunkReader) Read(p []byte) (int, error) {
	for len(r.checked) == 0 {
		if r.err != nil {
			r.buffer = nil
			return 0, r.err
		}
		r.checked, r.err = r.nextChunk()
	}
	n := copy(p, r.checked)
	r.checked = r.checked[n:]
	return n, nil
}

// WriteTo spares io.Copy a buffer and a copy of every byte.
func (r *chunkReader) WriteTo(w io.Writer) (written int64, err error) {
	for {
		if len(r.checked) > 0 {
			n, err := w.Write(r.checked)
			written, r.checked = written+int64(n), r.checked[n:]
			if err != nil {
				return written, err
			}
		}
		if errors.Is(r.err, io.EOF) {
			return written, nil
		} else if r.err != nil {
			return written, r.err
		}
		r.checked, r.err = r.nextChunk()
	}
}

func (r *chunkReader) nextChunk() ([]byte, error) {
	if r.next == chunkCount(r.table.Size) {
		return nil, io.EOF
	}
	if r.buffer == nil {
		r.buffer = make([]byte, r.table.chunkSize(0))
	}
	offset, chunk := r.next*ChunkSize, r.buffer[:r.table.chunkSize(r.next)]
	if n, err := io.ReadFull(r.source, chunk); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fault.Untrusted("%s ends after %d of %d bytes: %w", r.label, offset+int64(n), r.table.Size, io.ErrUnexpectedEOF)
	} else if err != nil {
		return nil, err
	}
	if !r.table.matches(r.next, chunk) {
		return nil, fault.Untrusted("%s is altered in its bytes %d to %d", r.label, offset, offset+int64(len(chunk))).Fix(copyAgain)
	}
	r.next++
	return chunk, nil
}
