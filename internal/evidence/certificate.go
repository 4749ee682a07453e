package evidence

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// subpacketRevocationKey designates a revoker: a class, an algorithm and a fingerprint (RFC 9580 section 5.2.3.23).
const subpacketRevocationKey = 12

// listSelfSignatures returns the primary key's signatures with a type from first to last that pass verify, newest first.
func (c *certificate) listSelfSignatures(first, last packet.SignatureType, verify func(*packet.Signature) error) []*packet.Signature {
	valid := slices.DeleteFunc(slices.Clone(c.signatures), func(s *packet.Signature) bool {
		return s.SigType < first || s.SigType > last || !s.CheckKeyIdOrFingerprint(c.primary) || hasCriticalNotation(s) || verify(s) != nil
	})
	slices.SortStableFunc(valid, compareNewestFirst)
	return valid
}

func compareNewestFirst(a, b *packet.Signature) int { return b.CreationTime.Compare(a.CreationTime) }

func (c *certificate) listDirectSignatures() []*packet.Signature {
	return c.listSelfSignatures(packet.SigTypeDirectSignature, packet.SigTypeDirectSignature, c.primary.VerifyDirectKeySignature)
}

// listIdentities returns the user IDs that have a valid self-signature.
func (c *certificate) listIdentities() map[string]*openpgp.Identity {
	identities := map[string]*openpgp.Identity{}
	for _, name := range c.userIDs {
		verify := func(s *packet.Signature) error { return c.primary.VerifyUserIdSignature(name, c.primary, s) }
		if certifications := c.listSelfSignatures(packet.SigTypeGenericCert, packet.SigTypePositiveCert, verify); len(certifications) > 0 {
			revocations := c.listSelfSignatures(packet.SigTypeCertificationRevocation, packet.SigTypeCertificationRevocation, verify)
			identities[name] = &openpgp.Identity{Name: name, SelfSignature: certifications[0], Revocations: revocations}
		}
	}
	return identities
}

// canSign reports whether key is a valid part of c that may sign data. A key without usage flags may, as in gpg.
func (c *certificate) canSign(key *packet.PublicKey) bool {
	selfSignatures := c.listDirectSignatures()
	for _, identity := range c.listIdentities() {
		selfSignatures = append(selfSignatures, identity.SelfSignature)
	}
	if len(selfSignatures) == 0 {
		return false
	}
	if key == c.primary {
		slices.SortStableFunc(selfSignatures, compareNewestFirst)
		i := slices.IndexFunc(selfSignatures, func(s *packet.Signature) bool { return s.FlagsValid })
		return i < 0 || selfSignatures[i].FlagSign
	}
	bindings := c.listSelfSignatures(packet.SigTypeSubkeyBinding, packet.SigTypeSubkeyBinding, func(s *packet.Signature) error {
		// VerifyKeySignature requires the subkey's cross-signature only if FlagSign is set.
		binding := *s
		binding.FlagSign = s.FlagSign || !s.FlagsValid
		return c.primary.VerifyKeySignature(key, &binding)
	})
	bindings = slices.DeleteFunc(bindings, isExpired)
	return len(bindings) > 0 && (bindings[0].FlagSign || !bindings[0].FlagsValid)
}

// listDesignatedRevokers returns the fingerprints of the other keys that may revoke c.
func (c *certificate) listDesignatedRevokers() (fingerprints [][]byte) {
	for _, signature := range c.listDirectSignatures() {
		if signature.Version != 4 {
			continue
		}
		// HashSuffix has four bytes of version, type and algorithms, then the length of the hashed subpackets.
		hashed := signature.HashSuffix[6:][:binary.BigEndian.Uint16(signature.HashSuffix[4:])]
		subpackets, _ := packet.OpaqueSubpackets(hashed) // the signature's parser has accepted them
		for _, subpacket := range subpackets {
			if subpacket.SubType&0x7f == subpacketRevocationKey && len(subpacket.Contents) > 2 {
				fingerprints = append(fingerprints, subpacket.Contents[2:])
			}
		}
	}
	return fingerprints
}

// isExpired differs from SigExpired, which is also true for a signature that is newer than the clock.
func isExpired(s *packet.Signature) bool {
	now := time.Now()
	return s.CreationTime.Before(now) && s.SigExpired(now)
}

func hasCriticalNotation(s *packet.Signature) bool {
	return slices.ContainsFunc(s.Notations, func(n *packet.Notation) bool { return n.IsCritical })
}
