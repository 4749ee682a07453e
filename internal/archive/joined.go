package archive

import (
	"io"
	"os"
	"sort"

	"ferry/internal/outfile"
)

// joined reads and writes parts as one file. A missing part is nil, and fails with os.ErrInvalid.
type joined struct {
	offsets []int64
	files   []*os.File
}

func (j joined) ReadAt(p []byte, offset int64) (int, error) {
	return j.each(p, offset, (*os.File).ReadAt)
}

func (j joined) WriteAt(p []byte, offset int64) (int, error) {
	return j.each(p, offset, outfile.WriteThrough)
}

func (j joined) each(p []byte, offset int64, transfer func(*os.File, []byte, int64) (int, error)) (done int, err error) {
	if offset < 0 {
		return 0, io.EOF
	}
	for done < len(p) && err == nil {
		at, share := offset+int64(done), p[done:]
		i := j.index(at)
		if i+1 < len(j.offsets) {
			share = share[:min(int64(len(share)), j.offsets[i+1]-at)]
		}
		var n int
		n, err = transfer(j.files[i], share, at-j.offsets[i])
		done += n
	}
	return done, err
}

// index returns which part holds an offset.
func (j joined) index(offset int64) int {
	return sort.Search(len(j.offsets), func(i int) bool { return j.offsets[i] > offset }) - 1
}
