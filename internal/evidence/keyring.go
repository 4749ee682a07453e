package evidence

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// Packet tags, from RFC 9580 section 5.
const (
	tagSignature = 2
	tagPublicKey = 6
	tagSubkey    = 14
)

// keyring is a keys file as gpg imports it: all copies of a key are merged, and an invalid packet affects only itself.
// openpgp.ReadKeyRing keeps copies apart, and discards a whole key, with its revocations, for one invalid packet.
type keyring struct {
	certificates []*certificate
	// revocations are the unverified key revocations of the whole file, since one may be a block of its own.
	revocations []*packet.Signature
	// unsupported are the revocations that cannot be parsed, such as those that use RIPEMD-160.
	unsupported []unsupportedRevocation
}

// certificate is a primary key with the unverified packets of all its copies.
type certificate struct {
	primary    *packet.PublicKey
	subkeys    []*packet.PublicKey
	userIDs    []string
	signatures []*packet.Signature
	blocks     []string
}

type unsupportedRevocation struct {
	contents []byte
	// subkey is nil for the revocation of a primary key.
	subkey *packet.PublicKey
}

func readKeyring(data []byte) (*keyring, error) {
	blocks, err := readBlocks(data, openpgp.PublicKeyType)
	ring := &keyring{}
	for _, block := range blocks {
		ring.addBlock(block)
	}
	return ring, err
}

func (r *keyring) addBlock(source block) {
	// The packets that follow no supported primary key go to a certificate outside the keyring.
	current := &certificate{}
	var subkey *packet.PublicKey
	for _, raw := range source.packets {
		parsed, _ := raw.Parse() // an unsupported packet stays opaque
		key, _ := parsed.(*packet.PublicKey)
		switch raw.Tag {
		case tagPublicKey:
			current, subkey = r.addPrimaryKey(key, source.text), nil
		case tagSubkey:
			if subkey = key; key != nil {
				current.subkeys = append(current.subkeys, key)
			}
		}
		switch parsed := parsed.(type) {
		case *packet.UserId:
			if !slices.Contains(current.userIDs, parsed.Id) {
				current.userIDs = append(current.userIDs, parsed.Id)
			}
		case *packet.Signature:
			if parsed.SigType == packet.SigTypeKeyRevocation {
				r.revocations = append(r.revocations, parsed)
			} else {
				current.signatures = append(current.signatures, parsed)
			}
		case *packet.OpaquePacket:
			r.addUnsupported(raw, subkey)
		}
	}
}

func (r *keyring) addPrimaryKey(key *packet.PublicKey, blockText string) *certificate {
	if key == nil {
		return &certificate{}
	}
	c := r.findCertificate(key.Fingerprint)
	if c == nil {
		c = &certificate{primary: key}
		r.certificates = append(r.certificates, c)
	}
	if !slices.Contains(c.blocks, blockText) {
		c.blocks = append(c.blocks, blockText)
	}
	return c
}

func (r *keyring) addUnsupported(raw *packet.OpaquePacket, subkey *packet.PublicKey) {
	if raw.Tag != tagSignature || len(raw.Contents) < 3 {
		return
	}
	signatureType := packet.SignatureType(raw.Contents[1])
	if version := raw.Contents[0]; version < 4 {
		signatureType = packet.SignatureType(raw.Contents[2])
	}
	switch {
	case signatureType == packet.SigTypeKeyRevocation:
		r.unsupported = append(r.unsupported, unsupportedRevocation{raw.Contents, nil})
	case signatureType == packet.SigTypeSubkeyRevocation && subkey != nil:
		r.unsupported = append(r.unsupported, unsupportedRevocation{raw.Contents, subkey})
	}
}

func (r *keyring) findCertificate(fingerprint []byte) *certificate {
	for _, c := range r.certificates {
		if bytes.Equal(c.primary.Fingerprint, fingerprint) {
			return c
		}
	}
	return nil
}

// findIssuer returns the key that signature names and its certificate, or nil if no such key is certified for signing.
func (r *keyring) findIssuer(signature *packet.Signature) (*certificate, *packet.PublicKey) {
	for _, c := range r.certificates {
		for _, key := range append([]*packet.PublicKey{c.primary}, c.subkeys...) {
			if signature.CheckKeyIdOrFingerprint(key) && c.canSign(key) {
				return c, key
			}
		}
	}
	return nil, nil
}

// isRevoked reports whether key, or the primary key of c, is revoked. As in gpg, the revocation's date and reason do not matter.
func (r *keyring) isRevoked(c *certificate, key *packet.PublicKey) bool {
	revokers := []*packet.PublicKey{c.primary}
	for _, fingerprint := range c.listDesignatedRevokers() {
		if revoker := r.findCertificate(fingerprint); revoker != nil {
			revokers = append(revokers, revoker.primary)
		}
	}
	for _, revocation := range r.revocations {
		for _, revoker := range revokers {
			digest, err := revocation.PrepareVerify()
			if err == nil && c.primary.SerializeForHash(digest) == nil && revoker.VerifySignature(digest, revocation) == nil {
				return true
			}
		}
	}
	return slices.ContainsFunc(c.signatures, func(s *packet.Signature) bool {
		return s.SigType == packet.SigTypeSubkeyRevocation && c.primary.VerifySubkeyRevocationSignature(s, key) == nil
	})
}

// hasUnsupportedRevocation reports whether a revocation that cannot be verified names c as its issuer and applies to key.
func (r *keyring) hasUnsupportedRevocation(c *certificate, key *packet.PublicKey) bool {
	issuer := binary.BigEndian.AppendUint64(nil, c.primary.KeyId)
	return slices.ContainsFunc(r.unsupported, func(u unsupportedRevocation) bool {
		return bytes.Contains(u.contents, issuer) && (u.subkey == nil || u.subkey.KeyId == key.KeyId)
	})
}
