package archive

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/crypto/ssh"

	"ferry/internal/fault"
	"ferry/internal/outfile"
)

// Sign returns a key's signature of SHA256SUMS and, for a delta, that of its note.
func (b *Bundle) Sign(signer ssh.Signer) ([]Signature, error) { return b.sign([]ssh.Signer{signer}) }

// Accept checks a signature that ssh-keygen -Y sign made, and returns it in canonical form.
func (b *Bundle) Accept(armored []byte) (Signature, error) { return b.accept(armored) }

// AddSignatures rewrites the end of the tar, in place, and nothing else of it. A key's new
// signature replaces its old one, and those that others have added since Open stay.
func (b *Bundle) AddSignatures(added []Signature) error {
	end, err := b.lockEnd()
	if err != nil {
		return err
	}
	defer func() { _ = end.Close() }()
	tail, err := encodeTail(slices.Concat(b.Signatures, added))
	if err != nil {
		return err
	}
	if err := end.replace(tail); err != nil {
		return cannotSign(end.Name(), err)
	}
	return b.setTail(tail)
}

func cannotSign(path string, err error) error {
	return fault.Failed("cannot add the signature to %s: %w", path, err).Fix("sign a copy in a folder that you can write to")
}

// lockedEnd is the file that ends a bundle. Its signatures take up length bytes from offset on.
type lockedEnd struct {
	*os.File
	offset, length int64
}

// lockEnd keeps other signers waiting until the result is closed, and reads the signatures again.
func (b *Bundle) lockEnd() (*lockedEnd, error) {
	last := len(b.media.files) - 1
	path, offset := b.media.files[last].Name(), b.payloadEnd-b.media.offsets[last]
	if offset < 0 {
		return nil, fault.Input("the signatures span several parts").Fix("join the parts with cat, and sign that")
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, cannotSign(path, err)
	}
	var tail []byte
	if err = outfile.Lock(file); err == nil {
		tail, err = io.ReadAll(io.NewSectionReader(file, offset, maxTailSize+1))
	}
	if err != nil {
		return nil, errors.Join(cannotSign(path, err), file.Close())
	}
	if err := b.setTail(tail); err != nil {
		return nil, errors.Join(fault.Failed("%s changed while it was being signed", path).Fix("run the command again"), file.Close())
	}
	return &lockedEnd{file, offset, int64(len(tail))}, nil
}

func (b *Bundle) setTail(tail []byte) error {
	signatures, err := readLoneTail(tail, b.signed)
	if err == nil {
		b.Signatures, b.Size = signatures, b.payloadEnd+int64(len(tail))
	}
	return err
}

// replace grows the file first, so that a full disk changes nothing.
func (e *lockedEnd) replace(tail []byte) error {
	size := e.offset + e.length
	if _, err := e.WriteAt(make([]byte, max(0, int64(len(tail))-e.length)), size); err != nil {
		return errors.Join(err, e.Truncate(size))
	}
	if _, err := e.WriteAt(tail, e.offset); err != nil {
		return err
	}
	return errors.Join(e.Truncate(e.offset+int64(len(tail))), e.Sync())
}

// UpdateCompanions gives the sidecars and the parity file the bundle's present signatures. Those
// that it cannot update stay valid, with the signatures that they had. The bundle is closed after it.
func (b *Bundle) UpdateCompanions() error {
	end, err := b.lockEnd()
	if err != nil {
		return errors.Join(err, b.Close())
	}
	defer func() { _ = end.Close() }()
	var staged []*outfile.File
	var problems []error
	keep := func(path string, file *outfile.File, err error) {
		if err != nil {
			problems = append(problems, fmt.Errorf("%s keeps its earlier signatures: %w", path, cause(err)))
		} else {
			staged = append(staged, file)
		}
	}
	for _, c := range b.media.sidecars {
		file, err := b.stageSidecar(c.path, c.partNote)
		keep(c.path, file, err)
	}
	if path := b.media.companion(parityPath(b.media.name)); path != "" {
		file, err := b.stageParity(path)
		keep(path, file, err)
	}
	// Windows cannot replace a file that is open.
	problems = append(problems, b.Close(), outfile.Commit(staged...))
	for _, file := range staged {
		file.Discard()
	}
	return errors.Join(problems...)
}

func (b *Bundle) stageParity(path string) (*outfile.File, error) {
	old, err := b.openParity(path)
	if err != nil {
		return nil, err
	}
	tail, err := encodeTail(b.Signatures)
	if err != nil {
		return nil, err
	}
	out, err := outfile.Create(path, parityKind, old.FileSize()+2*int64(len(tail)))
	if err != nil {
		return nil, err
	}
	if err := old.CopyWithTail(out, tail); err != nil {
		out.Discard()
		return nil, err
	}
	return out, nil
}
