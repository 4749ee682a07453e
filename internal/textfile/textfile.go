// Package textfile reads the text files that users write, however their editors save them.
package textfile

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ferry/internal/fault"
	"ferry/internal/term"
)

// MaxSize is the largest text file that Ferry reads.
const MaxSize = 64 << 20

// Read returns a file's text as UTF-8, honouring a byte-order mark. A file without one comes back unchanged.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Input("%w", err).Fix("check the path")
	} else if err != nil {
		return nil, fault.Input("%w", err)
	}
	defer func() { _ = file.Close() }()
	return ReadFrom(path, file)
}

// ReadFrom is Read for a stream, which errors call name.
func ReadFrom(name string, r io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxSize+1))
	if err != nil {
		return nil, fault.Input("%w", err).Fix("name a file that can be read")
	}
	if len(text) > MaxSize {
		return nil, fault.Input("%s is larger than %s, the limit for a text file", name, term.Bytes(MaxSize)).
			Fix("check that this is the file you meant")
	}
	return text, nil
}
