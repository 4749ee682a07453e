package publishers

import (
	"context"
	"encoding/hex"
	"errors"
	"io"
	"slices"

	"ferry/internal/archive"
	"ferry/internal/content"
	"ferry/internal/evidence"
	"ferry/internal/fault"
	"ferry/internal/interrupt"
	"ferry/internal/term"
)

const maxEvidenceSize = 4 << 20

type checker struct {
	bundle *archive.Bundle
	all    []content.Artifact
	// byDigest has the index in all of each digest's first artifact.
	byDigest map[string]int
	trusted  []string
	ui       *term.UI
	bar      *term.Bar
}

func (c *checker) checkEvidence(ctx context.Context, proof content.Artifact, finding *Finding) error {
	i, found := c.byDigest[proof.Evidence.Subject]
	if !found {
		return refuse(proof, "it vouches for a file that the bundle does not list")
	}
	subject := c.all[i]
	finding.File, finding.Standing = subject.File, InBase
	if !c.bundle.Has(subject.SHA256) || !c.bundle.Has(proof.SHA256) {
		return nil
	}
	text, err := c.read(proof)
	if err != nil {
		return err
	}
	switch proof.Evidence.Type {
	case evidence.TypeChecksum:
		published, err := evidence.ChecksumOf(text, subject.File)
		if err != nil {
			return refuse(subject, "%s: %w", proof.File, err)
		}
		finding.Algorithm, finding.Standing = published.Algorithm, FromOperator
		return c.checkDigest(ctx, subject, published.Algorithm, published.Hex, proof.File)
	case evidence.TypeSignature:
		return c.checkSignature(ctx, subject, text, finding)
	}
	return refuse(subject, "%s is evidence of the unknown type %q", proof.File, proof.Evidence.Type)
}

// checkSignature takes the fingerprint from the key that verified, never from what the index claims.
func (c *checker) checkSignature(ctx context.Context, subject content.Artifact, signature []byte, finding *Finding) error {
	key, found := c.find(func(a content.Artifact) bool {
		return a.Evidence != nil && a.Evidence.Type == evidence.TypeKeys && a.Evidence.Subject == subject.SHA256
	})
	if !found {
		return refuse(subject, "the bundle has no key for %s", finding.Evidence)
	}
	if !c.bundle.Has(key.SHA256) {
		return nil
	}
	keys, err := c.read(key)
	if err != nil {
		return err
	}
	signed, err := c.open(ctx, subject)
	if err != nil {
		return err
	}
	signer, err := evidence.CheckSignature(keys, signature, signed)
	if errors.Is(err, evidence.ErrClock) {
		return fault.Untrusted("the signature of %s cannot be checked: %w", subject.File, err).Fix(evidence.ClockHint)
	} else if err != nil {
		return refuse(subject, "it does not match its publisher's signature %s: %w", finding.Evidence, err)
	}
	if signer.Warning != "" {
		c.ui.Warnf("%s: %s", subject.File, signer.Warning)
	}
	finding.Fingerprint, finding.Identity, finding.Standing = signer.Fingerprint, signer.Identity, FromOperator
	if slices.Contains(c.trusted, signer.Fingerprint) {
		finding.Standing = Authenticated
	}
	return nil
}

func (c *checker) checkDigest(ctx context.Context, a content.Artifact, algorithm, want, where string) error {
	blob, err := c.open(ctx, a)
	if err != nil {
		return err
	}
	sum := evidence.Algorithms[algorithm]()
	if _, err := io.Copy(sum, blob); err != nil {
		return err
	}
	if got := hex.EncodeToString(sum.Sum(nil)); got != want {
		return refuse(a, "its %s is %s, but %s says %s", algorithm, got, where, want)
	}
	return nil
}

func (c *checker) open(ctx context.Context, a content.Artifact) (io.Reader, error) {
	blob, err := c.bundle.Blob(a.SHA256)
	return io.TeeReader(interrupt.Reader(ctx, blob), c.bar), err
}

func (c *checker) read(a content.Artifact) ([]byte, error) {
	if a.Size > maxEvidenceSize {
		return nil, refuse(a, "it is larger than %s, the limit for evidence", term.Bytes(maxEvidenceSize))
	}
	blob, err := c.bundle.Blob(a.SHA256)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(blob)
}

func (c *checker) find(match func(content.Artifact) bool) (content.Artifact, bool) {
	if i := slices.IndexFunc(c.all, match); i >= 0 {
		return c.all[i], true
	}
	return content.Artifact{}, false
}
