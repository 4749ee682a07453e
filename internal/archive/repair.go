package archive

import (
	"context"
	"io"

	"ferry/internal/fault"
	"ferry/internal/parity"
	"ferry/internal/term"
)

// Damaged is a bundle that may not open, and its parity file.
type Damaged struct {
	Parity *Parity

	media *media
	file  *parity.File
}

// OpenDamaged finds a bundle's files as Open does, and reads none of the bundle.
func OpenDamaged(path string, folders ...string) (*Damaged, error) {
	m, err := findMedia(path, folders)
	if err != nil {
		return nil, err
	}
	found := m.companion(parityPath(m.name))
	if found == "" {
		_ = m.Close()
		return nil, fault.Input("there is no %s beside %s", parityPath(m.name), path).
			Fix("put it there or name its folder with --parts; without one from 'build --parity', copy the bundle again")
	}
	file, err := m.openParity(found)
	if err != nil {
		_ = m.Close()
		return nil, fault.Untrusted("%w", inFile(found, err)).Fix("copy the parity file again")
	}
	return &Damaged{Parity: describeParity(found, file.Layout), media: m, file: file}, nil
}

// Size is the most that Repair writes.
func (d *Damaged) Size() int64 { return d.file.Covered + maxTailSize }

// Close releases the files.
func (d *Damaged) Close() error { return d.media.Close() }

// Repair writes the bundle to out, which must be empty, and checks all of it there. It returns that
// copy and how many of its bytes were restored.
func (d *Damaged) Repair(ctx context.Context, out parity.Copy, ui *term.UI) (*Bundle, int64, error) {
	bar := ui.Bar("copying (1/3)", d.file.Covered)
	defer func() { bar.Close() }()
	nextPass := func(label string) {
		bar.Close()
		bar = ui.Bar(label, d.file.Covered)
	}
	var done int64
	outcome, err := d.file.Repair(ctx, out, d.media, func(bytes int64) {
		bar.Add(bytes)
		if done += bytes; done == d.file.Covered {
			nextPass("repairing (2/3)")
		}
	})
	if err != nil {
		return nil, 0, err
	}
	// Sectors may only seem lost, when their checksums are, so the copy gets its chance.
	bundle, err := d.finish(out)
	if err == nil {
		nextPass("verifying (3/3)")
		err = bundle.Check(ctx, bar.Add)
	}
	if fault.CodeOf(err) == fault.CodeUntrusted && outcome.Lost > 0 {
		return nil, 0, fault.Untrusted("the damage is past the budget of %s, or that file belongs to another bundle: %s are damaged, and it restores one run of up to %s, or less when scattered",
			d.Parity.Path, term.Bytes(outcome.Lost+outcome.Restored), term.Bytes(d.Parity.Budget)).
			Fix("copy the bundle again; next time give --parity a higher percentage")
	}
	return bundle, outcome.Restored, err
}

// finish puts the signatures after the restored payload: the bundle's own if they are all sound,
// and otherwise every valid one that is left there or in the parity file.
func (d *Damaged) finish(out parity.Copy) (*Bundle, error) {
	front, err := readFront(&scanner{source: out, size: d.file.Covered})
	if err != nil {
		return nil, err
	}
	own := make([]byte, min(max(d.media.size()-d.file.Covered, 0), maxTailSize))
	parity.Salvage(d.media, own, d.file.Covered)
	signatures, err := readLoneTail(own, front.signed)
	if err != nil || len(signatures) == 0 {
		copies := d.file.Tails()
		signatures = salvageSignatures(front.signed, copies[0], copies[1], own)
	}
	tail, err := encodeTail(signatures)
	if err != nil {
		return nil, err
	}
	if _, err := io.NewOffsetWriter(out, d.file.Covered).Write(tail); err != nil {
		return nil, err
	}
	return Read(out, d.file.Covered+int64(len(tail)))
}

// salvageSignatures tries every block as the start of a signature, since headers may be lost.
func salvageSignatures(messages signed, tails ...[]byte) (signatures []Signature) {
	for _, tail := range tails {
		for offset := 0; offset < len(tail); offset += blockSize {
			if signature, err := messages.accept(tail[offset:min(len(tail), offset+maxSignatureSize)]); err == nil {
				signatures = append(signatures, signature)
			}
		}
	}
	return signatures
}
