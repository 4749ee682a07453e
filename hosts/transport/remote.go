package transport

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/crypto/ssh"

	"ferry/internal/fault"
)

// remote is a Conn over SSH.
type remote struct {
	*client
	endpoint Endpoint
	// sudo is nil when scripts run as the login.
	sudo *sudo
}

func (r *remote) Endpoint() Endpoint { return r.endpoint }

func (r *remote) Bash(ctx context.Context, script string) (*Process, error) {
	if r.sudo != nil {
		return r.sudo.bash(ctx, script)
	}
	return r.bash(ctx, script)
}

// bash starts a script as the login.
func (c *client) bash(ctx context.Context, script string) (*Process, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	stderr := newErrorLog()
	abandon := context.AfterFunc(ctx, func() { _ = c.Close() })
	sh, err := c.startShell(stderr)
	if !abandon() {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, fault.Failed("%s: opening a session: %w", c.settings, c.explain(err))
	}
	process := newProcess(ctx, sh, stderr)
	if err := process.load(script, c.settings.silence(), nil); err != nil {
		return nil, fault.Failed("%s: starting bash: %w", c.settings, err).
			Fix("'%s bash --version' must work; look at the login's shell and its start-up files", c.settings.command())
	}
	return process, nil
}

func (c *client) startShell(stderr *errorLog) (shell, error) {
	// A server that answers keepalives may still never open the session.
	hang := time.AfterFunc(c.settings.silence(), c.line.expire)
	defer hang.Stop()

	session, err := c.openSession()
	if err != nil {
		return shell{}, err
	}
	session.Stderr = stderr
	stdin, inErr := session.StdinPipe()
	stdout, outErr := session.StdoutPipe()
	if err := errors.Join(inErr, outErr, session.Start("exec "+loaderCommand)); err != nil {
		_ = session.Close()
		return shell{}, err
	}

	ended := make(chan struct{})
	var result error
	go func() {
		result = c.explain(session.Wait())
		_ = session.Close()
		close(ended)
	}()
	stop := func() {
		go func() { _, _, _ = session.Signal(ssh.SIGTERM), stdin.Close(), session.Close() }()
		select {
		case <-ended:
		case <-time.After(stopGrace):
			_ = c.Close()
		}
	}
	return shell{stdin: stdin, stdout: stdout, stop: stop, wait: func() error { <-ended; return result }}, nil
}

// openSession waits out a refusal, since sshd counts a closed session against MaxSessions for a moment.
func (c *client) openSession() (*ssh.Session, error) {
	for pause := 5 * time.Millisecond; ; pause *= 2 {
		session, err := c.ssh.NewSession()
		if _, refused := errors.AsType[*ssh.OpenChannelError](err); !refused || pause > time.Second {
			return session, err
		}
		time.Sleep(pause)
	}
}

// explain replaces the library's words for a session's end with the cause.
func (c *client) explain(err error) error {
	if exit, exited := errors.AsType[*ssh.ExitError](err); exited {
		if exit.Signal() != "" {
			return fmt.Errorf("signal: %s", exit.Signal())
		}
		return fmt.Errorf("exit status %d", exit.ExitStatus())
	}
	if err != nil && c.line.expired.Load() {
		return fmt.Errorf("timed out: %s has not answered for %s", c.settings, c.settings.silence())
	}
	if _, lost := errors.AsType[*ssh.ExitMissingError](err); lost {
		return fmt.Errorf("the connection to %s was lost", c.settings)
	}
	return err
}
