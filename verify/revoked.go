package verify

import (
	"bytes"
	"crypto/sha1" //nolint:gosec // KRLs can name a key by its SHA-1
	"crypto/sha256"
	"slices"

	"golang.org/x/crypto/ssh"

	"ferry/internal/archive"
	"ferry/internal/fault"
	"ferry/internal/textfile"
)

// revocations is what ssh-keygen -Y verify takes with -r: public keys, one a line, or a KRL.
type revocations struct {
	// keys holds encoded keys and their SHA-1 and SHA-256 digests alike.
	keys         map[string]bool
	certificates []certificateRule
}

// certificateRule revokes certificates of one authority, or of any if that is empty.
type certificateRule struct {
	authority []byte
	matches   func(*ssh.Certificate) bool
}

func readRevocations(path string) (*revocations, error) {
	r := &revocations{keys: map[string]bool{}}
	if path == "" {
		return r, nil
	}
	// Text without a byte-order mark, and so a KRL, comes back unchanged.
	data, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	return r, r.parse(path, data)
}

func (r *revocations) parse(path string, data []byte) error {
	if body, isKRL := bytes.CutPrefix(data, []byte(krlMagic)); isKRL {
		if !r.parseKRL(body) {
			return fault.Input("%s is a damaged or unknown kind of key revocation list", path).Fix("make it again with 'ssh-keygen -k'")
		}
		return nil
	}
	for number, line := range textfile.Lines(string(data)) {
		key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line))
		if err != nil {
			return fault.Input("%s:%d: expected a public key", path, number).Fix("list one revoked key a line, as in its .pub file")
		}
		r.keys[string(archive.PlainKey(key).Marshal())] = true
	}
	return nil
}

func (r *revocations) has(key ssh.PublicKey) bool {
	if certificate, ok := key.(*ssh.Certificate); ok {
		return r.has(certificate.Key) || r.has(certificate.SignatureKey) ||
			slices.ContainsFunc(r.certificates, func(rule certificateRule) bool {
				return (len(rule.authority) == 0 || bytes.Equal(rule.authority, certificate.SignatureKey.Marshal())) && rule.matches(certificate)
			})
	}
	encoded := key.Marshal()
	short, long := sha1.Sum(encoded), sha256.Sum256(encoded) //nolint:gosec // see the import
	return r.keys[string(encoded)] || r.keys[string(short[:])] || r.keys[string(long[:])]
}
