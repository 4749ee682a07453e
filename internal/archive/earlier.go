package archive

import (
	"encoding/hex"
	"os"
	"slices"

	"ferry/internal/parity"
)

// Earlier is what already lies under the name of an output. Nothing vouches for it.
type Earlier struct {
	// Copies has the whole tar and the set of parts, where there are such.
	Copies []Occupant
	// ParityPath and ParityRoot are empty unless a parity file can be read.
	ParityPath, ParityRoot string

	parity parity.Layout
}

// Occupant is a whole tar, or a set of parts that may be incomplete.
type Occupant struct {
	// Path is the tar, or the first of the parts.
	Path  string
	Split bool
	// Bundle has only its metadata, and is nil if that cannot be read.
	Bundle *Bundle
}

// FindEarlier looks at the files that a bundle written at path might replace, remove or mix with.
func FindEarlier(path string) (e Earlier) {
	if _, err := os.Stat(path); err == nil {
		e.Copies = append(e.Copies, Occupant{Path: path, Bundle: peek(path)})
	}
	files := Files(path)
	if i := slices.IndexFunc(files, partSuffix.MatchString); i >= 0 {
		e.Copies = append(e.Copies, Occupant{Path: files[i], Split: true, Bundle: peek(files[i])})
	}
	var m media
	defer func() { _ = m.Close() }()
	if file, err := m.openParity(parityPath(path)); err == nil {
		e.ParityPath, e.ParityRoot, e.parity = parityPath(path), hex.EncodeToString(file.Root[:]), file.Layout
	}
	return e
}

// peek reads the metadata of a bundle that may lack parts or its end. It returns nil if it cannot.
func peek(path string) *Bundle {
	m, err := findMedia(path, nil)
	if err != nil {
		return nil
	}
	defer func() { _ = m.Close() }()
	for _, c := range m.sidecars {
		if b, err := c.describe(); err == nil {
			return b
		}
	}
	if len(m.misfits) > 0 {
		return nil
	}
	b, _ := readFront(&scanner{source: m, size: m.size()})
	return b
}

// ParityCovers reports whether the parity file is known to be that of o.
func (e Earlier) ParityCovers(o Occupant) bool {
	return o.Bundle != nil && o.Bundle.isCoveredBy(e.parity)
}

func (o Occupant) String() string {
	if o.Split {
		return o.Path + " and the parts after it"
	}
	return o.Path
}
