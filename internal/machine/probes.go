package machine

import (
	"context"
	"net"
	"strconv"
	"strings"
	"time"
)

const dialTimeout = 3 * time.Second

// Listening names the ports on which a host stands in for its daemons.
type Listening struct {
	Address string
	Ports   []int
}

// Listen accepts connections on those of the ports that are free, in place of any that it held before.
func (m *Machine) Listen(ctx context.Context, request Listening) error {
	for _, listener := range m.listeners {
		_ = listener.Close()
	}
	m.listeners = nil
	for _, port := range request.Ports {
		// The kernel completes the handshake, which is all that a probe needs.
		if listener, err := new(net.ListenConfig).Listen(ctx, "tcp4", net.JoinHostPort(request.Address, strconv.Itoa(port))); err == nil {
			m.listeners = append(m.listeners, listener)
		}
	}
	return nil
}

// Unreachable connects to each host:port and returns why, for those where that failed.
func (m *Machine) Unreachable(ctx context.Context, targets []string) (map[string]string, error) {
	return probeAll(targets, func(target string) (string, bool) {
		err := connect(ctx, target)
		if err == nil {
			return "", false
		}
		text := err.Error()
		return text[strings.LastIndex(text, ": ")+2:], true
	}), nil
}

func connect(ctx context.Context, target string) error {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp4", target)
	if err != nil {
		return err
	}
	return conn.Close()
}
