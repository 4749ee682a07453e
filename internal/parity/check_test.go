package parity

import (
	"encoding/binary"
	"hash/crc32"
	"strings"
	"testing"
)

// disc counts the reads that do not begin where the last one ended.
type disc struct {
	memory
	head, seeks int64
}

func (d *disc) ReadAt(p []byte, offset int64) (int, error) {
	if offset != d.head {
		d.seeks++
	}
	d.head = offset + int64(len(p))
	return d.memory.ReadAt(p, offset)
}

func TestCheckReadsTheBundleFrontToBack(t *testing.T) {
	for _, size := range []int{1, 1024, 3_000_001} {
		data, file, layout := protect(t, size, 5)
		source, done := &disc{memory: data}, int64(0)
		err := (&File{layout, file, layout.FileSize()}).Check(t.Context(), source, []byte("tail"), func(n int64) { done += n })
		if err != nil || source.seeks > 0 || done != layout.Covered {
			t.Errorf("%d bytes: %d seeks, progress %d, %v", size, source.seeks, done, err)
		}
	}
}

func TestCheckFindsDataHiddenBehindRightChecksums(t *testing.T) {
	data, file, layout := protect(t, 1_000_000, 5)
	sector := file[layout.rowsOffset()+layout.sectorSize():][:layout.sectorSize()]
	copy(sector, "smuggled")
	for _, table := range layout.sumsOffsets() {
		binary.BigEndian.PutUint32(file[table+columnSums+int64(layout.dataRows())*checksumSize:], crc32.Checksum(sector, castagnoli))
	}
	err := (&File{layout, file, layout.FileSize()}).Check(t.Context(), data, []byte("tail"), ignore)
	if err == nil || !strings.Contains(err.Error(), "altered between") {
		t.Errorf("got %v", err)
	}
}
