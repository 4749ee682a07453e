package archive

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"

	"ferry/internal/outfile"
)

const (
	partNoteName    = "part.json"
	maxPartNoteSize = 32 << 10
)

// partNote opens a sidecar, which goes on as the bundle without its payload. The note is not
// signed; the part's own bytes prove it right or wrong.
type partNote struct {
	Part int    `json:"part"`
	Root string `json:"root"`
	// Offsets tells where every part starts.
	Offsets []int64 `json:"offsets"`
}

func (n partNote) sameSet(other partNote) bool {
	return n.Root == other.Root && slices.Equal(n.Offsets, other.Offsets)
}

func (n partNote) valid() bool {
	for i, offset := range n.Offsets {
		if i == 0 && offset != 0 || i > 0 && offset <= n.Offsets[i-1] || offset > 2*maxBundleSize {
			return false
		}
	}
	return n.Part >= 1 && n.Part <= len(n.Offsets) && len(n.Offsets) <= maxParts
}

// sidecar is an open sidecar whose note has been read.
type sidecar struct {
	partNote
	path string
	// rest is what follows the note. Its offsets are the bundle's, up to the payload.
	rest *io.SectionReader
}

func readSidecar(path string, file io.ReaderAt, size int64) (*sidecar, error) {
	s := &scanner{source: file, size: size}
	data, err := s.read(partNoteName, maxPartNoteSize)
	if err != nil {
		return nil, err
	}
	var note partNote
	if json.Unmarshal(data, &note) != nil || !note.valid() || !bytes.Equal(data, mustJSON(note)) {
		return nil, altered("%s is not valid", partNoteName)
	}
	return &sidecar{partNote: note, path: path, rest: io.NewSectionReader(file, s.offset, size-s.offset)}, nil
}

// describe reads the bundle's metadata and signatures from the sidecar.
func (c *sidecar) describe() (*Bundle, error) {
	b, err := readWithoutPayload(c.rest, c.rest.Size())
	if err != nil {
		return nil, err
	}
	if b.Root != c.Root || !b.canCutAt(c.Offsets) {
		return nil, misfitNote()
	}
	return b, nil
}

// compare checks the sidecar against a bundle that is open already, which spares decoding the same
// metadata for every part. It returns the sidecar's signatures.
func (c *sidecar) compare(b *Bundle) ([]Signature, error) {
	switch {
	case c.Root != b.Root:
		return nil, errOtherBundle
	case !b.canCutAt(c.Offsets):
		return nil, misfitNote()
	case c.rest.Size() < b.payloadStart:
		return nil, truncated(c.rest.Size(), b.payloadStart, "the indexes")
	}
	if err := b.compareIndexes(c.rest, 0, b.payloadStart); err != nil {
		return nil, err
	}
	tail := scanner{source: c.rest, size: c.rest.Size(), offset: b.payloadStart}
	return tail.readTail(b.signed)
}

func misfitNote() error { return altered("%s does not fit the metadata beside it", partNoteName) }

func (b *Bundle) canCutAt(offsets []int64) bool {
	return !slices.ContainsFunc(offsets, func(offset int64) bool {
		for p := range pieces(b.payload, offset, offset+1) {
			return p.offset != offset
		}
		return offset > b.payloadStart && offset != b.payloadEnd
	})
}

func sidecarSize(payloadStart int64) int64 {
	return footprint(maxPartNoteSize) + payloadStart + maxTailSize
}

// stageSidecar writes a sidecar for the caller to commit or discard.
func (b *Bundle) stageSidecar(path string, note partNote) (*outfile.File, error) {
	out, err := outfile.Create(path, sidecarKind, sidecarSize(b.payloadStart))
	if err != nil {
		return nil, err
	}
	if err := b.writeSidecar(out, note); err != nil {
		out.Discard()
		return nil, err
	}
	return out, nil
}

func (b *Bundle) writeSidecar(w io.Writer, note partNote) error {
	if _, err := w.Write(encodeFiles(file{partNoteName, mustJSON(note)})); err != nil {
		return err
	}
	if err := b.writeIndexes(w); err != nil {
		return err
	}
	if b.Delta != nil {
		if _, err := w.Write(encodeFiles(file{deltaName, b.note})); err != nil {
			return err
		}
	}
	return writeTail(w, b.Signatures)
}
