package parity

import (
	"bufio"
	"bytes"
	"context"
	cryptorand "crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"hash/maphash"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/klauspost/reedsolomon"
)

// folds is how many random sums stand for a row. Each lets an altered row pass once in 256 times.
const folds = 8

// Check shows that the file is exactly what Write makes of source and tail.
//
// Write reads a little of every row in turn, which is slow on a disc. Check reads both files front to back: the code is
// linear, so it also holds among random sums of each row's sectors. The factors are secret and new each time.
func (f *File) Check(ctx context.Context, source io.ReaderAt, tail []byte, progress func(int64)) error {
	if f.size != f.FileSize() {
		return fmt.Errorf("it has %d bytes and should have %d", f.size, f.FileSize())
	}
	if err := writeEdges(&comparer{source: f.source}, f.Layout, tail); err != nil {
		return err
	}
	if sound, err := f.agrees(ctx, source, progress); sound || err != nil {
		return err
	}
	// Only the slow way can say where.
	return Write(ctx, &comparer{source: f.source}, f.Layout, source, tail, func(int64) {})
}

// folding sums up the rows, and the checksums of their sectors.
type folding struct {
	Layout
	factors   [32]byte
	seed      maphash.Seed
	checksums uint64
}

func (f *File) agrees(ctx context.Context, source io.ReaderAt, progress func(int64)) (bool, error) {
	coder, err := f.coder()
	if err != nil {
		return false, err
	}
	s := &folding{Layout: f.Layout, seed: maphash.MakeSeed()}
	_, _ = cryptorand.Read(s.factors[:]) // which never fails
	var rows [allRows][]byte
	data := inRuns(source, 0, f.Covered)
	for row := range f.dataRows() {
		size := min(max(f.Covered-int64(row)*f.rowSize(), 0), f.rowSize())
		if rows[row], err = s.row(ctx, row, data, size); err != nil {
			return false, err
		}
		progress(size)
	}
	stored := inRuns(f.source, f.sumsOffsets()[0], f.size)
	first, err := s.table(stored)
	for row := f.dataRows(); row < allRows && err == nil; row++ {
		rows[row], err = s.row(ctx, row, stored, f.rowSize())
	}
	if err != nil {
		return false, err
	}
	second, err := s.table(stored)
	if err != nil || first != s.checksums || second != s.checksums {
		return false, err
	}
	return coder.Verify(rows[:])
}

func inRuns(source io.ReaderAt, from, to int64) io.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(source, from, to-from), 1<<20)
}

// row folds the next size bytes, and the zeros that fill them up to a row.
func (s *folding) row(ctx context.Context, row int, from io.Reader, size int64) ([]byte, error) {
	var galois reedsolomon.LowLevel
	factors, sector, sums := rand.NewChaCha8(s.factors), make([]byte, s.sectorSize()), make([]byte, folds*s.sectorSize())
	for column := range s.columns() {
		held := min(max(size-column*s.sectorSize(), 0), s.sectorSize())
		clear(sector[held:])
		if _, err := io.ReadFull(from, sector[:held]); err != nil || ctx.Err() != nil {
			return nil, errors.Join(err, ctx.Err())
		}
		s.checksums += s.mark(column, row, crc32.Checksum(sector, castagnoli))
		bits := factors.Uint64()
		for sum := range slices.Chunk(sums, len(sector)) {
			galois.GalMulSliceXor(byte(bits), sector, sum)
			bits >>= 8
		}
	}
	return sums, nil
}

// table sums up one stored copy of the checksums.
func (s *folding) table(from io.Reader) (total uint64, err error) {
	sums := make([]byte, columnSums)
	for column := range s.columns() {
		if _, err := io.ReadFull(from, sums); err != nil {
			return 0, err
		}
		for row := range allRows {
			total += s.mark(column, row, binary.BigEndian.Uint32(sums[row*checksumSize:]))
		}
	}
	return total, nil
}

func (s *folding) mark(column int64, row int, checksum uint32) uint64 {
	return maphash.Comparable(s.seed, [3]int64{column, int64(row), int64(checksum)})
}

// comparer accepts only writes that would change nothing.
type comparer struct {
	source io.ReaderAt
	buffer []byte
}

func (c *comparer) WriteAt(want []byte, offset int64) (int, error) {
	if len(c.buffer) < len(want) {
		c.buffer = make([]byte, len(want))
	}
	if n, err := c.source.ReadAt(c.buffer[:len(want)], offset); n < len(want) {
		return 0, err
	}
	if !bytes.Equal(c.buffer[:len(want)], want) {
		return 0, fmt.Errorf("it is altered between bytes %d and %d", offset, offset+int64(len(want)))
	}
	return len(want), nil
}
