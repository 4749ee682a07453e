package tomlfile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"ferry/internal/fault"
)

// File is a decoded file. It remembers where each key stood.
type File struct {
	Name string
	text []byte
	// lines is filled by the first error that needs it.
	lines map[string]int
}

// Errorf reports a problem with the value of a key such as "spark.version" or "file.2.path".
// A key that the file lacks is reported at the table that should hold it.
func (f *File) Errorf(key, format string, args ...any) *fault.Error {
	return f.errorAt(f.line(key), format, args...)
}

// Place returns "FILE:LINE" for a key, as Errorf would give it.
func (f *File) Place(key string) string { return f.placeOf(f.line(key)) }

// Path resolves a path from the file: "~/" is the home folder, and a relative path starts beside the file.
func (f *File) Path(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(f.Name), path)
}

func (f *File) errorAt(line int, format string, args ...any) *fault.Error {
	return fault.Input("%s: %w", f.placeOf(line), fmt.Errorf(format, args...))
}

func (f *File) placeOf(line int) string {
	if line == 0 {
		return f.Name
	}
	return fmt.Sprintf("%s:%d", f.Name, line)
}
