package outfile

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

func freeSpace(dir string) (int64, error) {
	// A network share's name must end in a backslash.
	name, err := windows.UTF16PtrFromString(dir + `\`)
	if err != nil {
		return 0, err
	}
	var free uint64
	err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	return int64(free), err
}

// Windows has no way to sync a folder.
func syncFolder(string) error { return nil }

// Lock waits until no other open file holds this one's lock, and holds it until the file is closed.
// Windows keeps readers out of locked bytes, so the lock is on one that no file reaches.
func Lock(file *os.File) error {
	err := windows.LockFileEx(windows.Handle(file.Fd()), windows.LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1 << 30})
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, windows.ERROR_INVALID_FUNCTION) {
		return nil
	}
	return err
}
