package transport

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"golang.org/x/crypto/ssh"

	"ferry/internal/wait"
)

// maxHandshakes bounds the tries at a server that hangs up, as sshd does past MaxStartups.
const maxHandshakes = 7

// client is a logged-in SSH connection.
type client struct {
	settings    *settings
	ssh         *ssh.Client
	line        *line
	releaseJump func()
}

func (c *client) Close() error {
	defer c.releaseJump()
	_ = c.ssh.Close() // fails only if the connection is gone already
	return nil
}

// connect logs in to a host. depth counts the jump hosts between it and the host that was dialled.
func (d *Dialer) connect(ctx context.Context, s *settings, depth int) (*client, error) {
	jump, release, err := d.jumpFor(ctx, s, depth)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s, err)
	}
	c, err := d.handshakeWithRetries(ctx, s, jump)
	if err != nil {
		release()
		if errors.Is(err, errLoginRefused) && !s.isJump { // hosts that refuse alike then share one message
			return nil, fmt.Errorf("as %s: %w", s.get("user"), err)
		}
		return nil, fmt.Errorf("%s: %w", s, err)
	}
	c.releaseJump = release
	go c.keepAlive()
	return c, nil
}

func (d *Dialer) handshakeWithRetries(ctx context.Context, s *settings, jump *client) (*client, error) {
	pause := 50 * time.Millisecond
	for try := 1; ; try, pause = try+1, 2*pause {
		// Some servers in FIPS mode offer Curve25519 and then abort on it.
		c, err := d.handshake(ctx, s, jump, try%2 == 0)
		if ctx.Err() != nil && err != nil {
			return nil, context.Cause(ctx)
		}
		if !errors.Is(err, errHungUp) || try == maxHandshakes {
			return c, err
		}
		if err := wait.Sleep(ctx, pause+rand.N(pause)); err != nil {
			return nil, err
		}
	}
}

// keepAlive gives an idle host something to answer, so that silence means that it hangs.
func (c *client) keepAlive() {
	silence := c.settings.silence()
	c.line.allow(silence)
	for {
		time.Sleep(silence / 4)
		if _, _, err := c.ssh.SendRequest("keepalive@openssh.com", true, nil); err != nil {
			return
		}
	}
}
