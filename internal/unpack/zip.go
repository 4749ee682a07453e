package unpack

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/klauspost/compress/zip"
)

// directoryReader bounds what is read of a zip's directory, all of which is held in memory.
type directoryReader struct {
	from      io.ReaderAt
	allowance *allowance // nil once the directory is read
}

func (d *directoryReader) ReadAt(p []byte, offset int64) (int, error) {
	if d.allowance != nil {
		if err := d.allowance.spend(int64(len(p))); err != nil {
			return 0, err
		}
	}
	return d.from.ReadAt(p, offset)
}

// openZip returns a zip's entries, with clean names, once all have passed the checks.
func (s *source) openZip() ([]*zip.File, error) {
	directory := &directoryReader{s, metadataAllowance("its list of members")}
	archive, err := zip.NewReader(directory, s.size)
	if err != nil {
		return nil, err
	}
	directory.allowance = nil
	for _, entry := range archive.File {
		// The zip reader fails on an entry that outgrows its declared size.
		if err := s.admit(int64(entry.UncompressedSize64)); err != nil {
			return nil, err
		}
		mode := entry.Mode()
		if mode&(fs.ModeDevice|fs.ModeNamedPipe|fs.ModeSocket) != 0 {
			return nil, refuseSpecial(entry.Name)
		}
		if entry.Name, err = cleanName(entry.Name); err != nil {
			return nil, err
		}
		entry.SetMode(mode) // a trailing slash may have been the only mark of a folder
	}
	return archive.File, nil
}

func (s *source) walkZip(visit func(member) error) error {
	entries, err := s.openZip()
	if err != nil {
		return err
	}
	for _, entry := range entries {
		err := visitEntry(entry, func(m member) error {
			if entry.Mode()&fs.ModeSymlink != 0 {
				target, err := io.ReadAll(io.LimitReader(m.body, maxNameBytes+1))
				if err != nil {
					return err
				}
				m.kind, m.target = kindSymlink, string(target)
			}
			return visit(m)
		})
		if errors.Is(err, fs.SkipAll) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

// visitEntry presents an entry as a folder or a file.
func visitEntry(entry *zip.File, visit func(member) error) error {
	mode := entry.Mode()
	if mode.IsDir() {
		return visit(member{name: entry.Name, kind: kindFolder})
	}
	body, err := entry.Open()
	if err != nil {
		return fmt.Errorf("%s: %w", entry.Name, err)
	}
	defer body.Close()
	return visit(member{name: entry.Name, body: body, attributes: attributes{executable: mode&0o111 != 0}})
}
