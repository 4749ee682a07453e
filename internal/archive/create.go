package archive

import (
	"context"
	"crypto/sha256"
	"path/filepath"

	"golang.org/x/crypto/ssh"

	"ferry/internal/content"
	"ferry/internal/outfile"
	"ferry/internal/parity"
	"ferry/internal/term"
)

// Opener returns the path of a file with an artifact's bytes. It is called concurrently.
type Opener func(content.Artifact) (path string, err error)

// Options says how Create writes a bundle.
type Options struct {
	Open    Opener
	Signers []ssh.Signer
	UI      *term.UI
	// Delta, PartSize and ParityPercent are each off when zero.
	Delta         *Delta
	PartSize      int64
	ParityPercent int
}

// Created tells what Create wrote.
type Created struct {
	Root string `json:"root"`
	Size int64  `json:"size"`
	// Files has the tar, or its parts. Each part has a sidecar besides.
	Files []string `json:"files"`
	// Base is set for a delta.
	Base   *Base   `json:"base,omitempty"`
	Parity *Parity `json:"parity,omitempty"`
}

// Create writes a bundle at path, after checking for room. It reads each artifact once and checks
// its size and SHA-256 on the way. It leaves synced output or none.
func Create(ctx context.Context, path string, release content.Release, options Options) (*Created, error) {
	if err := CheckOutput(path, options); err != nil {
		return nil, err
	}
	options.Open = sparing(path, options.Open)
	d, err := newDraft(&release, options.Delta)
	if err != nil {
		return nil, err
	}
	c := &creation{Options: options, draft: d, path: path, earlier: FindEarlier(path), tarKind: BundleKind}
	if options.PartSize > 0 {
		c.tarKind = newPartKind(path)
	}
	defer c.discard()
	if err := c.prepare(); err != nil {
		return nil, err
	}
	bundle, err := c.writeTar(ctx)
	if err != nil {
		return nil, err
	}
	c.created.Root, c.created.Size = bundle.Root, bundle.Size
	if err := c.spareParity(); err != nil {
		return nil, err
	}
	if err := c.writeSidecars(bundle); err != nil {
		return nil, err
	}
	if err := c.writeParity(ctx, bundle); err != nil {
		return nil, err
	}
	if err := outfile.Commit(c.staged...); err != nil {
		return nil, err
	}
	if bundle.Delta != nil {
		c.created.Base = &bundle.Delta.Base
	}
	return &c.created, c.removeStale()
}

type creation struct {
	Options
	draft   *draft
	path    string
	earlier Earlier
	tar     joined
	tarKind outfile.Kind
	staged  []*outfile.File
	created Created
}

func (c *creation) discard() {
	for _, file := range c.staged {
		file.Discard()
	}
}

func (c *creation) parityLayout(tailSize int) parity.Layout {
	return parity.Layout{Percent: uint32(c.ParityPercent), Covered: c.draft.payloadEnd, TailSize: uint32(tailSize)}
}

// prepare checks that all of the output fits, and starts the tar or its parts.
func (c *creation) prepare() (err error) {
	needed := c.draft.payloadEnd + maxTailSize
	c.tar.offsets, c.created.Files = []int64{0}, []string{c.path}
	if c.PartSize > 0 {
		if c.tar.offsets, err = c.draft.cuts(c.PartSize); err != nil {
			return err
		}
		c.created.Files = nil
		for i := range c.tar.offsets {
			c.created.Files = append(c.created.Files, partPath(c.path, i+1))
			needed += sidecarSize(c.draft.payloadStart)
		}
	}
	if c.ParityPercent > 0 {
		needed += c.parityLayout(maxTailSize).FileSize()
	}
	if err := outfile.CheckRoom(filepath.Dir(c.path), needed); err != nil {
		return err
	}
	for _, path := range c.created.Files {
		file, err := outfile.Create(path, c.tarKind, 0)
		if err != nil {
			return err
		}
		c.staged, c.tar.files = append(c.staged, file), append(c.tar.files, file.File)
	}
	return nil
}

// writeTar reads its own metadata back, so that it never leaves a bundle that would not open.
func (c *creation) writeTar(ctx context.Context) (*Bundle, error) {
	bar := c.UI.Bar("writing", c.draft.inputSize)
	defer bar.Close()
	size, err := c.draft.write(ctx, c.tar, c.Open, c.Signers, bar.Add)
	if err != nil {
		return nil, err
	}
	return Read(c.tar, size)
}

func (c *creation) writeSidecars(bundle *Bundle) error {
	if c.PartSize == 0 {
		return nil
	}
	for i := range c.tar.offsets {
		file, err := bundle.stageSidecar(sidecarPath(c.path, i+1), partNote{Part: i + 1, Root: bundle.Root, Offsets: c.tar.offsets})
		if err != nil {
			return err
		}
		c.staged = append(c.staged, file)
	}
	return nil
}

func (c *creation) writeParity(ctx context.Context, bundle *Bundle) error {
	if c.ParityPercent == 0 {
		return nil
	}
	tail, err := encodeTail(bundle.Signatures)
	if err != nil {
		return err
	}
	layout := c.parityLayout(len(tail))
	layout.Root = sha256.Sum256(bundle.sums)
	file, err := outfile.Create(parityPath(c.path), parityKind, layout.FileSize())
	if err != nil {
		return err
	}
	c.staged, c.created.Parity = append(c.staged, file), describeParity(parityPath(c.path), layout)
	bar := c.UI.Bar("parity", layout.Covered)
	defer bar.Close()
	return parity.Write(ctx, file, layout, c.tar, tail, bar.Add)
}
