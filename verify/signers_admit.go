package verify

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"ferry/internal/archive"
)

// names reports whether the line is about this key or, for an authority, about its issuer.
func (s *allowedSigner) names(key ssh.PublicKey) bool {
	if s.authority {
		certificate, ok := key.(*ssh.Certificate)
		return ok && sameKey(certificate.SignatureKey, s.key)
	}
	return sameKey(key, s.key)
}

// admit returns the principals as whom a key that the line names may sign bundles.
func (s *allowedSigner) admit(key ssh.PublicKey, now time.Time, ignoreExpiry bool) ([]string, error) {
	now = now.Truncate(time.Second)
	switch {
	case !matchList(s.namespaces, archive.Namespace):
		return nil, fmt.Errorf("the key may sign for %q, not for %q", s.namespaces, archive.Namespace)
	case now.Before(s.validAfter):
		return nil, fmt.Errorf("the key is not valid until %s, and this machine's clock says %s", stamp(s.validAfter), stamp(now))
	case !ignoreExpiry && !s.validBefore.IsZero() && now.After(s.validBefore):
		return nil, fmt.Errorf("the key expired at %s, and this machine's clock says %s", stamp(s.validBefore), stamp(now))
	}
	candidates := strings.Split(s.principals, ",")
	if s.authority {
		certificate := key.(*ssh.Certificate)
		switch seconds := uint64(now.Unix()); {
		case certificate.CertType != ssh.UserCert:
			return nil, errors.New("the certificate is a host's, not a user's")
		case seconds < certificate.ValidAfter || !ignoreExpiry && seconds >= certificate.ValidBefore:
			return nil, fmt.Errorf("the certificate is not valid at %s, by this machine's clock", stamp(now))
		}
		candidates = certificate.ValidPrincipals
	}
	var principals []string
	for _, name := range candidates {
		if name != "" && !strings.HasPrefix(name, "!") && matchList(s.principals, name) {
			principals = append(principals, name)
		}
	}
	if len(principals) == 0 {
		return nil, fmt.Errorf("none of the key's names matches %q", s.principals)
	}
	return principals, nil
}

func stamp(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") }

func sameKey(a, b ssh.PublicKey) bool { return bytes.Equal(a.Marshal(), b.Marshal()) }
