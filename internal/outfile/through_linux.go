package outfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriting does not wait, and leaves errors to the sync.
func startWriting(file *os.File, offset, length int64) {
	_ = unix.SyncFileRange(int(file.Fd()), offset, length, unix.SYNC_FILE_RANGE_WRITE)
}

// Release sets the disk to work on the first size bytes of a file, and frees the cache of those that it has already.
func Release(file *os.File, size int64) {
	_ = unix.Fadvise(int(file.Fd()), 0, size, unix.FADV_DONTNEED)
}
