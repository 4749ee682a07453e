//go:build unix

package outfile

import (
	"errors"
	"math"
	"os"

	"golang.org/x/sys/unix"
)

func freeSpace(dir string) (int64, error) {
	var stat unix.Statfs_t
	if err := unix.Statfs(dir, &stat); err != nil {
		return 0, err
	}
	if stat.Blocks == 0 { // as on ramfs and some FUSE mounts, which keep no count
		return math.MaxInt64, nil
	}
	return int64(stat.Bavail * uint64(stat.Bsize)), nil
}

func syncFolder(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	// Some network file systems cannot sync a folder.
	if err := folder.Sync(); !errors.Is(err, unix.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// Lock waits until no other open file holds this one's lock, and holds it until the file is closed.
// It keeps no reader out. A file system without locks grants it at once.
func Lock(file *os.File) error {
	err := unix.Flock(int(file.Fd()), unix.LOCK_EX)
	if errors.Is(err, unix.ENOLCK) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}
