package parity

import (
	"errors"
	"io"
)

// File is a parity file, which may itself be damaged.
type File struct {
	Layout
	source io.ReaderAt
	size   int64
}

// Read needs only one of the file's two descriptors to be sound.
func Read(source io.ReaderAt, size int64) (*File, error) {
	encoded := make([]byte, descriptorSize)
	for _, offset := range []int64{0, max(0, size-descriptorSize)} {
		Salvage(source, encoded, offset)
		// A descriptor must not make a small file stand for a huge one.
		if layout, ok := decodeLayout(encoded); ok && size >= layout.rowsOffset() {
			return &File{Layout: layout, source: source, size: size}, nil
		}
	}
	return nil, errors.New("it is not a parity file, or too little of it is left")
}

// Tails returns what is left of both copies of the tail.
func (f *File) Tails() (tails [2][]byte) {
	for i, offset := range f.tailOffsets() {
		tails[i] = make([]byte, f.TailSize)
		Salvage(f.source, tails[i], offset)
	}
	return tails
}

// CopyWithTail writes the same parity around another tail.
func (f *File) CopyWithTail(out io.WriterAt, tail []byte) error {
	changed := f.Layout
	changed.TailSize = uint32(len(tail))
	start := f.sumsOffsets()[0]
	size := f.FileSize() - 2*start
	if _, err := io.CopyN(io.NewOffsetWriter(out, changed.sumsOffsets()[0]), io.NewSectionReader(f.source, start, size), size); err != nil {
		return err
	}
	return writeEdges(out, changed, tail)
}

// Salvage fills p with what can be read at offset, and with zeros where nothing can.
func Salvage(source io.ReaderAt, p []byte, offset int64) {
	const mediumSector = 2048
	n, _ := source.ReadAt(p, offset)
	for n < len(p) {
		at := offset + int64(n)
		sector := p[n:min(len(p), n+int(mediumSector-at%mediumSector))]
		read, _ := source.ReadAt(sector, at)
		clear(sector[read:])
		n += len(sector)
	}
}
