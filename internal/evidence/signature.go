package evidence

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// Signer is the key that made a good signature.
type Signer struct {
	// Fingerprint is the primary key's, in upper-case hex.
	Fingerprint string
	// Identity is the name that the key gives itself.
	Identity string
	// Block has every armoured block of the keys file that contains the key.
	Block string
	// Warning is set if the signature is newer than the system clock, which gpg accepts too.
	Warning string
}

var fingerprint = regexp.MustCompile(`^([0-9A-F]{40}|[0-9A-F]{64})$`)

// ParseFingerprint accepts a whole fingerprint in either case, with or without spaces.
func ParseFingerprint(text string) (string, error) {
	digits := strings.TrimPrefix(strings.ToUpper(strings.Join(strings.Fields(text), "")), "0X")
	if !fingerprint.MatchString(digits) {
		return "", fmt.Errorf("%.100q is not an OpenPGP fingerprint of 40 or 64 hexadecimal digits", text)
	}
	return digits, nil
}

// ErrClock marks a key that cannot be evaluated, because it is newer than the system clock.
var ErrClock = errors.New("this machine's clock is wrong")

// ClockHint is the fix for ErrClock.
const ClockHint = "set this machine's date and time, then run the command again"

// CheckSignature checks a detached signature against a file of keys such as an Apache project's KEYS, with the
// result of gpg --import and gpg --verify. Both may be armoured or binary. An expired key is accepted, since
// releases outlive keys; a revoked key is not. Of several signatures, the first by a known key is checked.
func CheckSignature(keys, signature []byte, signed io.Reader) (Signer, error) {
	ring, err := readKeyring(keys)
	if err != nil {
		return Signer{}, err
	}
	signatures, err := readSignatures(signature)
	if err != nil {
		return Signer{}, err
	}
	for _, s := range signatures {
		c, key := ring.findIssuer(s)
		if c == nil {
			continue
		}
		if err := verifyData(key, s, signed); err != nil {
			return Signer{}, err
		}
		if err := checkValidity(ring, c, key, s); err != nil {
			return Signer{}, err
		}
		return newSigner(c, s), nil
	}
	return Signer{}, errors.New("none of the publisher's keys made the signature")
}

// readSignatures returns at least one signature, or an error.
func readSignatures(data []byte) (signatures []*packet.Signature, err error) {
	blocks, err := readBlocks(data, openpgp.SignatureType)
	if err != nil {
		return nil, err
	}
	err = errors.New("the signature file contains no OpenPGP signature")
	for _, block := range blocks {
		for _, raw := range block.packets {
			parsed, parseErr := raw.Parse()
			if s, ok := parsed.(*packet.Signature); ok {
				signatures = append(signatures, s)
			} else if raw.Tag == tagSignature && parseErr != nil {
				err = parseErr
			}
		}
	}
	if len(signatures) == 0 {
		return nil, err
	}
	return signatures, nil
}

func verifyData(key *packet.PublicKey, s *packet.Signature, signed io.Reader) error {
	digest, err := s.PrepareVerify()
	if err != nil {
		return err
	}
	input := digest
	if s.SigType == packet.SigTypeText {
		input = openpgp.NewCanonicalTextHash(digest)
	} else if s.SigType != packet.SigTypeBinary {
		return fmt.Errorf("the signature has type %#02x, which does not sign a file", s.SigType)
	}
	if _, err := io.Copy(input, signed); err != nil {
		return err
	}
	return key.VerifySignature(digest, s)
}

// checkValidity rejects a cryptographically correct signature s by key, which belongs to c.
func checkValidity(ring *keyring, c *certificate, key *packet.PublicKey, s *packet.Signature) error {
	name := fmt.Sprintf("key %X", c.primary.Fingerprint)
	if key != c.primary {
		name = fmt.Sprintf("subkey %X of %s", key.Fingerprint, name)
	}
	switch now := time.Now(); {
	case ring.isRevoked(c, key):
		return fmt.Errorf("%s is revoked", name)
	case ring.hasUnsupportedRevocation(c, key):
		return fmt.Errorf("%s has a revocation in an unsupported format, and is treated as revoked", name)
	case key.CreationTime.After(now):
		return fmt.Errorf("%w: it reads %s, but %s was created at %s", ErrClock, formatTime(now), name, formatTime(key.CreationTime))
	case key.CreationTime.After(s.CreationTime):
		return fmt.Errorf("the signature of %s is older than its %s, created at %s", formatTime(s.CreationTime), name, formatTime(key.CreationTime))
	case isExpired(s):
		return fmt.Errorf("the signature has expired: it was created at %s with a lifetime of %d seconds, and this machine's clock reads %s",
			formatTime(s.CreationTime), *s.SigLifetimeSecs, formatTime(now))
	case hasCriticalNotation(s):
		return errors.New("the signature has an unknown critical notation")
	}
	return nil
}

func newSigner(c *certificate, s *packet.Signature) Signer {
	signer := Signer{Fingerprint: fmt.Sprintf("%X", c.primary.Fingerprint), Block: strings.Join(c.blocks, "")}
	if identity := (&openpgp.Entity{Identities: c.listIdentities()}).PrimaryIdentity(); identity != nil {
		signer.Identity = identity.Name
	}
	if now := time.Now(); s.CreationTime.After(now) {
		signer.Warning = fmt.Sprintf("the publisher's signature is valid but dated %s, and this machine's clock reads %s; check the clock, which is probably wrong",
			formatTime(s.CreationTime), formatTime(now))
	}
	return signer
}

func formatTime(t time.Time) string { return t.UTC().Format(time.RFC3339) }
