// Package outfile writes output that appears whole and synced, or not at all, and that replaces no file of another kind.
package outfile

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"ferry/internal/fault"
	"ferry/internal/term"
)

// File is an output under a temporary name beside its destination. Defer Discard, then Commit.
type File struct {
	*os.File
	path string
	kind Kind
}

// Create starts the file at path, if its folder has room for size bytes and any existing file is of the same kind.
func Create(path string, kind Kind, size int64) (*File, error) {
	if err := kind.CheckReplace(path); err != nil {
		return nil, err
	}
	if err := CheckRoom(filepath.Dir(path), size); err != nil {
		return nil, err
	}
	file, err := createTemporary(path)
	if err == nil {
		file.kind = kind
	}
	return file, err
}

func createTemporary(path string) (*File, error) {
	file, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".ferry-"+rand.Text()[:8]+".partial"), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, fault.Failed("cannot write %s: %w", path, errors.Unwrap(err)).Fix("choose a folder that you can write to")
	}
	return &File{File: file, path: path}, nil
}

// CheckRoom fails unless size more bytes fit in dir.
func CheckRoom(dir string, size int64) error {
	free, err := freeSpace(dir)
	if err != nil {
		return fault.Input("cannot write to the folder %s: %w", dir, err).Fix("create it, or choose another")
	}
	if free < size {
		return fault.Failed("the output needs %s, but %s has only %s free", term.Bytes(size), dir, term.Bytes(free)).
			Fix("free %s, or write to another disk", term.Bytes(size-free))
	}
	return nil
}

// Commit syncs all the files and only then gives each its name, replacing what had it.
func Commit(files ...*File) error {
	for _, f := range files {
		if err := errors.Join(f.Sync(), f.Close()); err != nil {
			return fault.Failed("writing %s: %w", f.path, err).Fix("check the disk and its free space")
		}
	}
	for _, f := range files { // a file may have appeared since Create
		if err := f.kind.CheckReplace(f.path); err != nil {
			return err
		}
	}
	folders := map[string]bool{}
	for _, f := range files {
		if err := os.Rename(f.Name(), f.path); err != nil {
			return err
		}
		folders[filepath.Dir(f.path)] = true
	}
	for dir := range folders {
		if err := syncFolder(dir); err != nil {
			return err
		}
	}
	return nil
}

// Commit syncs the file and gives it its name.
func (f *File) Commit() error { return Commit(f) }

// Discard removes the file, unless it was committed.
func (f *File) Discard() {
	_ = f.Close()
	_ = os.Remove(f.Name())
}

// Write puts data at path.
func Write(path string, kind Kind, data []byte) error {
	f, err := Create(path, kind, int64(len(data)))
	if err != nil {
		return err
	}
	defer f.Discard()
	if _, err := f.Write(data); err != nil {
		return err
	}
	return f.Commit()
}

// Same reports whether two paths lead to one file or folder that exists.
func Same(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// CheckDistinct refuses an output that would replace one of the command's inputs.
func CheckDistinct(output string, inputs ...string) error {
	for _, input := range inputs {
		if Same(output, input) {
			return fault.Input("the output would replace %s", input).Fix("give -o another name")
		}
	}
	return nil
}

// WriteNew is Write for a file that the user goes on to edit, and so must not replace one.
func WriteNew(path string, data []byte) error {
	if _, err := os.Lstat(path); err == nil {
		return fault.Input("%s exists already", path).Fix("edit it; or, to start afresh, delete it or name another file")
	}
	return Write(path, Kind{Name: "an output of this command"}, data)
}
