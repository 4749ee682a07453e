package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"ferry/internal/content"
	"ferry/internal/evidence"
	"ferry/internal/fault"
	"ferry/internal/interrupt"
	"ferry/manifest"
)

// Document is a publisher's checksum file or signature.
type Document struct {
	URL  string
	Body []byte
}

// Document downloads one.
func (c *Client) Document(ctx context.Context, address string) (Document, error) {
	address = c.AdoptFile(Mirror, address)
	body, err := c.Get(ctx, address)
	return Document{address, body}, err
}

// PinByChecksum pins an artifact that a checksum file must vouch for, and returns that file as evidence.
func (c *Client) PinByChecksum(ctx context.Context, a *content.Artifact, checksums Document) (content.Artifact, error) {
	published, err := evidence.ChecksumOf(checksums.Body, a.File)
	if err != nil {
		return content.Artifact{}, fault.Failed("%s cannot be used: %w", checksums.URL, err).Fix("check that the mirror serves the publisher's file unchanged")
	}
	if _, err := c.Pin(ctx, a, Digest{published.Algorithm, published.Hex}); err != nil {
		return content.Artifact{}, err
	}
	return c.carry(ctx, *a, checksums, content.Evidence{Type: evidence.TypeChecksum})
}

// Signature says where a detached OpenPGP signature and the publisher's keys are.
type Signature struct {
	URL, KeysURL string
	// Fingerprint, if not empty, is the only key that may have signed.
	Fingerprint string
}

// CheckSignature checks a pinned artifact, and returns the signature and the signer's key as evidence.
// No failure matches ErrUnavailable: withholding a signature must not steer us to another source.
func (c *Client) CheckSignature(ctx context.Context, a content.Artifact, where Signature) ([]content.Artifact, error) {
	documents, err := Each([]string{where.URL, c.AdoptRegistry(Mirror, where.KeysURL)}, func(address string) (Document, error) { return c.Document(ctx, address) })
	if err != nil {
		return nil, fault.Failed("the signature of %s cannot be checked: %s", a.File, firstLine(err)).
			Fix("a mirror must serve the signature beside the file; name a copy of the publisher's keys with keys = \"https://...\"")
	}
	signature, keys := documents[0], documents[1]
	file, err := os.Open(c.cache.blobPath(a.SHA256))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	signer, err := evidence.CheckSignature(keys.Body, signature.Body, interrupt.Reader(ctx, file))
	if errors.Is(err, evidence.ErrClock) {
		return nil, fault.Failed("the signature of %s cannot be checked: %w", a.File, err).Fix(evidence.ClockHint)
	}
	if err == nil && where.Fingerprint != "" && signer.Fingerprint != where.Fingerprint {
		err = fmt.Errorf("the key %s signed it, not %s", signer.Fingerprint, where.Fingerprint)
	}
	if err != nil {
		return nil, fault.Failed("%s %w its signature: %w", a.URL, ErrMismatch, err).
			Fix("do not use the file until you know why; the keys came from %s", keys.URL)
	}
	if signer.Warning != "" {
		c.options.UI.Warnf("%s: %s", a.File, signer.Warning)
	}

	carried, err := c.carry(ctx, a, signature, content.Evidence{Type: evidence.TypeSignature, Fingerprint: signer.Fingerprint})
	if err != nil {
		return nil, err
	}
	// The keys file grows with time, so the lock holds the signer's key itself.
	key := evidenceFor(a, signer.Fingerprint+".asc", content.Evidence{Type: evidence.TypeKeys, Fingerprint: signer.Fingerprint})
	key.Text = signer.Block
	_, err = c.Pin(ctx, &key, Digest{})
	return []content.Artifact{carried, key}, err
}

func (c *Client) carry(ctx context.Context, subject content.Artifact, document Document, about content.Evidence) (content.Artifact, error) {
	file, err := c.Add(ctx, bytes.NewReader(document.Body))
	a := evidenceFor(subject, manifest.FileName("", document.URL), about)
	a.URL, a.SHA256, a.Size = document.URL, file.SHA256, file.Size
	return a, err
}

func evidenceFor(subject content.Artifact, file string, about content.Evidence) content.Artifact {
	about.Subject = subject.SHA256
	return content.Artifact{Kind: content.KindEvidence, Name: subject.Name, Version: subject.Version, File: file, Arch: subject.Arch, Evidence: &about}
}
