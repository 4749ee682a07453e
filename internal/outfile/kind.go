package outfile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"ferry/internal/fault"
)

// headerSize bounds the bytes that ReadHeader returns.
const headerSize = 64 << 10

// Kind is one type of output. An output replaces only an existing file of its own Kind.
type Kind struct {
	// Name completes "which is not", as in "a Ferry bundle".
	Name string
	// Matches reports whether an existing regular file is of this kind. If nil, no file is.
	Matches func(file *os.File) bool
}

// NewMarkedKind returns the Kind of files that start with prefix and contain every marker in their header.
func NewMarkedKind(name, prefix string, markers ...string) Kind {
	return Kind{Name: name, Matches: func(file *os.File) bool {
		header := ReadHeader(file)
		for _, marker := range markers {
			if !bytes.Contains(header, []byte(marker)) {
				return false
			}
		}
		return bytes.HasPrefix(header, []byte(prefix))
	}}
}

// ReadHeader returns as much of the first 64 KiB of file as is readable.
func ReadHeader(file io.ReaderAt) []byte {
	header, _ := io.ReadAll(io.NewSectionReader(file, 0, headerSize))
	return header
}

// CheckReplace fails unless path is unused, an empty file such as mktemp creates, or a file of this kind.
// Every write in this package calls it. Commands also call it before they start their work.
func (k Kind) CheckReplace(path string) error {
	entry, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && entry.Mode().IsRegular() && entry.Size() == 0 {
		return nil
	} else if err != nil {
		return fault.Input("cannot write %s: %w", path, errors.Unwrap(err)).Fix("choose another output path")
	}
	if target, err := os.Stat(path); err != nil || !target.Mode().IsRegular() {
		return fault.Input("%s exists and is not a regular file", path).Fix("name a file to write")
	}
	const hint = "choose another output path, or first move or delete that file"
	file, err := os.Open(path)
	if err != nil {
		return fault.Input("the output would replace %s, which cannot be read: %w", path, errors.Unwrap(err)).Fix(hint)
	}
	defer func() { _ = file.Close() }()
	if k.Matches == nil || !k.Matches(file) {
		return fault.Input("the output would replace %s, which is not %s", path, k.Name).Fix(hint)
	}
	return nil
}

// Remove deletes an obsolete output. Like a write, it refuses a file of another kind.
func Remove(path string, kind Kind) error {
	if err := kind.CheckReplace(path); err != nil {
		return err
	}
	return os.Remove(path)
}
