package transport

import (
	"context"
	"errors"
	"io"
	"net"

	"golang.org/x/crypto/ssh"

	"ferry/internal/fault"
)

// open makes the byte stream to a host's sshd: through a jump host, a ProxyCommand, or directly.
func open(ctx context.Context, s *settings, jump *client) (net.Conn, error) {
	if command := s.get("proxycommand"); command != "" && jump == nil {
		return proxy(ctx, s.expand(command))
	}
	ctx, cancel := context.WithTimeout(ctx, s.connectTimeout())
	defer cancel()
	if jump != nil {
		return tunnel(ctx, jump, s.address())
	}
	network := map[string]string{"inet": "4", "inet6": "6"}[s.get("addressfamily")]
	conn, err := new(net.Dialer).DialContext(ctx, "tcp"+network, s.address())
	if err != nil {
		return nil, fault.Failed("cannot connect: %w%s", err, s.unsupported("BindAddress", "BindInterface")).
			Fix("check the address and port, and that the host is up and runs sshd")
	}
	return conn, nil
}

func tunnel(ctx context.Context, jump *client, address string) (net.Conn, error) {
	channel, err := jump.ssh.DialContext(ctx, "tcp", address)
	if refusal, refused := errors.AsType[*ssh.OpenChannelError](err); refused && refusal.Reason == ssh.Prohibited {
		return nil, fault.Failed("the jump host %s forbids forwarding to %s", jump.settings, address).
			Fix("have AllowTcpForwarding and PermitOpen allow it there, or run ferry-install on the jump host itself")
	}
	if err != nil {
		return nil, fault.Failed("cannot connect to %s from the jump host %s: %w", address, jump.settings, err).
			Fix("check the address and port, and that the host is up and runs sshd")
	}
	return relay(channel, channel, func() { _ = channel.Close() }), nil
}

// relay joins two streams into a connection whose Close never waits for the far end.
func relay(from io.Reader, to io.Writer, end func()) net.Conn {
	near, far := net.Pipe()
	go func() {
		_, _ = io.Copy(far, from)
		_ = far.Close()
	}()
	go func() {
		_, _ = io.Copy(to, far)
		_ = far.Close()
		end()
	}()
	return near
}
