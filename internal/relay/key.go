package relay

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
)

// Key is what the hosts of one run know each other by. It reaches them over SSH and is never written to disk.
type Key struct {
	Private     ed25519.PrivateKey
	Certificate []byte
}

// NewKey makes the key of a run.
func NewKey() (Key, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return Key{}, err
	}
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, private)
	return Key{private, certificate}, err
}

// config serves both ends. Each must prove that it holds this very key, so names, authorities and clocks play no part.
func (k Key) config() *tls.Config {
	return &tls.Config{
		MinVersion:             tls.VersionTLS13,
		Certificates:           []tls.Certificate{{Certificate: [][]byte{k.Certificate}, PrivateKey: k.Private}},
		ClientAuth:             tls.RequireAnyClientCert,
		InsecureSkipVerify:     true,
		SessionTicketsDisabled: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			if !bytes.Equal(state.PeerCertificates[0].Raw, k.Certificate) {
				return errors.New("it does not hold this run's key")
			}
			return nil
		},
	}
}
