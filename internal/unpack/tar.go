package unpack

import (
	"archive/tar"
	"bufio"
	"errors"
	"io"
	"io/fs"

	"github.com/klauspost/compress/gzip"
)

func (s *source) walkTarGz(visit func(member) error) error {
	inflated, err := gzip.NewReader(bufio.NewReaderSize(s.whole(), bufferSize))
	if err != nil {
		return err
	}
	return s.walkTar(inflated, visit)
}

func (s *source) walkTar(inflated io.Reader, visit func(member) error) error {
	inflated = meteredReader{inflated, &s.budget.inflated}
	archive := tar.NewReader(inflated)
	for {
		header, err := archive.Next()
		if err == io.EOF {
			// The compressor's checksum follows the tar's end. Like tar, accept padding after that.
			if _, err = io.Copy(io.Discard, inflated); errors.Is(err, gzip.ErrHeader) {
				return nil
			}
			return err
		}
		if err != nil {
			return err
		}
		if err := s.admit(header.Size); err != nil {
			return err
		}
		if header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		m, err := tarMember(header, archive)
		if err != nil {
			return err
		}
		if err := visit(m); errors.Is(err, fs.SkipAll) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// admit charges a member of the given size to the budget.
func (s *source) admit(size int64) error {
	return errors.Join(s.ctx.Err(), s.budget.members.spend(1), s.budget.declared.spend(size))
}

func tarMember(header *tar.Header, body io.Reader) (member, error) {
	name, err := cleanName(header.Name)
	if err != nil {
		return member{}, err
	}
	m := member{name: name, body: body, attributes: attributes{header.Mode&0o111 != 0, header.ModTime}}
	switch header.Typeflag {
	case tar.TypeReg, tar.TypeGNUSparse:
		m.kind = kindFile
	case tar.TypeDir:
		m.kind = kindFolder
	case tar.TypeSymlink:
		m.kind, m.target = kindSymlink, header.Linkname
	case tar.TypeLink:
		m.kind = kindHardLink
		if m.target, err = cleanName(header.Linkname); err != nil {
			return member{}, refuse("the hard link %q to %q escapes its folder", name, header.Linkname)
		}
	default:
		return member{}, refuseSpecial(name)
	}
	return m, nil
}

func refuseSpecial(name string) error {
	return refuse("%q is a device, FIFO or other special file", name)
}
