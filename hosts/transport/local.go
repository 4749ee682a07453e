package transport

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"ferry/internal/fault"
)

// stopGrace is how long a stopped script has to end by itself.
const stopGrace = 2 * time.Second

// Local returns a connection to this machine. Scripts run as the current user.
func Local() Conn { return local{} }

type local struct{}

func (local) Endpoint() Endpoint { return Endpoint{} }

func (local) Close() error { return nil }

func (local) Bash(ctx context.Context, script string) (*Process, error) {
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	stderr := newErrorLog()
	cmd := exec.CommandContext(running, "bash", "--norc", "-c", loader)
	cmd.Env = slices.DeleteFunc(os.Environ(), holdsSecret)
	cmd.Stderr = stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // as on a remote host, Ctrl-C reaches it only through ctx
	// WaitDelay also keeps a daemon that inherited standard error from holding up Wait.
	cmd.WaitDelay = stopGrace

	sh, err := startLocal(cmd, stop)
	if err != nil {
		stop()
		return nil, fault.Failed("starting bash: %w", err).Fix("install bash, and put it on PATH")
	}
	process := newProcess(ctx, sh, stderr)
	if err := process.load(script, defaultSilence, nil); err != nil {
		return nil, err
	}
	return process, nil
}

func startLocal(cmd *exec.Cmd, stop func()) (shell, error) {
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return shell{}, err
	}
	// Unlike that of StdoutPipe, this pipe can still be read after Wait.
	stdout, stdoutEnd, err := os.Pipe()
	if err != nil {
		return shell{}, err
	}
	defer stdoutEnd.Close()
	cmd.Stdout = stdoutEnd
	cmd.Cancel = func() error {
		_, _ = stdin.Close(), stdout.Close()
		return cmd.Process.Signal(syscall.SIGTERM)
	}
	wait := func() error {
		if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
			return err
		}
		return nil
	}
	return shell{stdin: stdin, stdout: stdout, wait: wait, stop: stop}, cmd.Start()
}

func holdsSecret(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return name == envSSHPassword || name == envSudoPassword || name == envKeyPassphrase
}
