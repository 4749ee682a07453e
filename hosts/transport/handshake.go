package transport

import (
	"context"
	"errors"
	"net"
	"strings"

	"golang.org/x/crypto/ssh"

	"ferry/internal/fault"
)

// errHungUp marks the only failure that is worth another try: no credential was refused.
var errHungUp = errors.New("the server hung up before the login")

func (d *Dialer) handshake(ctx context.Context, s *settings, jump *client, preferNIST bool) (*client, error) {
	algorithms, err := s.algorithms()
	if err != nil {
		return nil, err
	}
	if preferNIST {
		algorithms.KeyExchanges = prefer(algorithms.KeyExchanges, isNISTCurve)
	}
	known, err := d.loadHostKeys(s)
	if err != nil {
		return nil, err
	}
	inAgent, closeAgent := s.agentKeys()
	defer closeAgent()
	l := &login{ui: d.ui, settings: s, methods: s.loginMethods(), password: d.loginPassword(s).attempt(s.String())}
	l.keys, l.obstacles = d.offers(s, inAgent)

	conn, err := open(ctx, s, jump)
	if err != nil {
		return nil, err
	}
	l.line = watch(conn, s.connectTimeout())
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	var trusted ssh.PublicKey
	sshConn, channels, requests, err := ssh.NewClientConn(l.line, s.address(), &ssh.ClientConfig{
		Config:            ssh.Config{KeyExchanges: algorithms.KeyExchanges, Ciphers: algorithms.Ciphers, MACs: algorithms.MACs},
		User:              s.get("user"),
		AuthCallback:      l.next,
		HostKeyAlgorithms: known.order(algorithms.HostKeys),
		// The key is shown again each time that a long transfer renews the session keys.
		HostKeyCallback: func(_ string, _ net.Addr, key ssh.PublicKey) error {
			if trusted != nil && sameKey(trusted, key) {
				return nil
			}
			defer l.line.pause()()
			trusted = key
			return known.check(d.ui, key)
		},
	})
	defer l.password.end(err == nil)
	if err != nil {
		return nil, l.explain(err)
	}
	return &client{settings: s, ssh: ssh.NewClient(sshConn, channels, requests), line: l.line}, nil
}

// explain turns a failed handshake into a cause and a remedy.
func (l *login) explain(err error) error {
	s := l.settings
	if cause := errors.Unwrap(err); cause != nil {
		err = cause // without the library's "handshake failed"
	}
	if mismatch, found := errors.AsType[*ssh.AlgorithmNegotiationError](err); found {
		return fault.Failed("no common algorithm for %s: the server offers %s; Ferry offers %s", mismatch.What,
			strings.Join(mismatch.RequestedAlgorithms, ", "), strings.Join(mismatch.SupportedAlgorithms, ", ")).
			Fix("enable one of Ferry's on the server, or one of the server's in ssh_config")
	}
	_, explained := errors.AsType[*fault.Error](err)
	switch {
	case l.line.expired.Load():
		return fault.Failed("timed out: the host accepts connections but has not answered for %s", s.connectTimeout()).
			Fix("look at its load and its sshd, or raise ConnectTimeout in ssh_config")
	case explained:
		return err
	case l.password.used:
		return l.password.refuse()
	case strings.Contains(err.Error(), "authentication failures"):
		return fault.Failed("login refused: the server allows no more tries after keys from %s", strings.Join(l.tried, ", ")).
			Fix("name the right key under [ssh] in cluster.toml, or set IdentitiesOnly or PreferredAuthentications in ssh_config")
	case len(l.tried) > 0:
		return fault.Failed("the server hung up during the login: %w", err).Fix("look at sshd's log on the host")
	}
	return fault.Failed("%w: %w", errHungUp, err).Fix("try '%s', and look at sshd's log on the host", s.command())
}
