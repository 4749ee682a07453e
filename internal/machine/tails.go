package machine

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

func newestFirst(folder string) (names []string, err error) {
	modified := map[string]time.Time{}
	err = asOwnerOf(folder, func() error {
		files, err := os.ReadDir(folder)
		for _, file := range files {
			if info, err := file.Info(); err == nil {
				names, modified[file.Name()] = append(names, file.Name()), info.ModTime()
			}
		}
		return err
	})
	slices.SortStableFunc(names, func(a, b string) int { return modified[b].Compare(modified[a]) })
	return names, err
}

var errNotPlain = errors.New("left out, since it is a link or not a plain file")

// readTail reads the end of a file with the rights of its folder's owner, and follows no link that they planted.
func readTail(path string, limit int64) (text []byte, info fs.FileInfo, err error) {
	err = asOwnerOf(filepath.Dir(path), func() error {
		file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
		if errors.Is(err, syscall.ELOOP) {
			return errNotPlain
		} else if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		if info, err = file.Stat(); err != nil {
			return err
		}
		if !info.Mode().IsRegular() || info.Sys().(*syscall.Stat_t).Nlink > 1 {
			return errNotPlain
		}
		size := min(info.Size(), limit)
		text, err = io.ReadAll(io.NewSectionReader(file, info.Size()-size, size))
		return err
	})
	return text, info, err
}
