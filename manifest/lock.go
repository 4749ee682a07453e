package manifest

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/textfile"
)

// LockFormat is the version of the lock's layout.
const LockFormat = 1

const lockHeader = "# Written by 'ferry-bundle lock'. Keep it with the manifest, and do not edit it.\n"

// Lock pins every file of a bundle.
type Lock struct {
	Format int `toml:"format"`
	// Checksum covers the pins. A lock that is cut short or badly merged can be valid TOML,
	// and would give a bundle with files missing.
	Checksum string `toml:"checksum"`
	content.Release
	// MavenModel is nil without maven.projects, and in a lock of a release that did not record it.
	MavenModel *MavenModel `toml:"maven_model,omitempty"`
	// Inputs is what Manifest.Inputs returned when the lock was made.
	Inputs map[string]string `toml:"inputs"`
}

// LockPath returns the manifest's path with the extension .lock.
func (m *Manifest) LockPath() string {
	return strings.TrimSuffix(m.TOML.Name, filepath.Ext(m.TOML.Name)) + ".lock"
}

// ReadLock reads a lock. If there is none, its error matches fs.ErrNotExist.
func ReadLock(path string) (*Lock, error) {
	text, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Input("there is no %s: %w", path, fs.ErrNotExist).Fix("run 'ferry-bundle lock'")
	} else if err != nil {
		return nil, err
	}
	const remedy = "restore it from version control, or delete it and run 'ferry-bundle lock'"
	lock := &Lock{}
	err = toml.Unmarshal(text, lock)
	if lock.Format > LockFormat {
		return nil, fault.Input("%s has format %d, and this Ferry reads format %d", path, lock.Format, LockFormat).Fix("use the newer Ferry that wrote it")
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		return nil, fault.Input("%s:%d: %w", path, line, err).Fix(remedy)
	}
	if err != nil || lock.Format != LockFormat || lock.Checksum != lock.checksum() {
		return nil, fault.Input("%s is not a lock as Ferry wrote it: it was edited, merged or cut short", path).Fix(remedy)
	}
	return lock, nil
}

// Encode returns the lock's text, which depends on nothing but its content.
func (l Lock) Encode() ([]byte, error) {
	l.Format, l.Checksum = LockFormat, l.checksum()
	text := bytes.NewBufferString(lockHeader)
	err := toml.NewEncoder(text).Encode(l)
	return text.Bytes(), err
}

func (l Lock) checksum() string {
	sum := sha256.New()
	for _, a := range l.Artifacts() {
		fmt.Fprintln(sum, a.File, a.SHA256, a.Size)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
