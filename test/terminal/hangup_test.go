//go:build linux

package terminal

import (
	"net"
	"os/exec"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"ferry/test/harness"
)

// awaitedByCheck starts a check of a silent host, and returns the connection on which it waits.
func (s *site) awaitedByCheck(start func() error) net.Conn {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	defer silent.Close()
	s.write("cluster.toml", oneHost(s, silent.Addr().(*net.TCPAddr).Port))
	s.must(start())
	conn, err := silent.Accept()
	s.must(err)
	s.Cleanup(func() { _ = conn.Close() })
	return conn
}

func exitCode(cmd *exec.Cmd) int {
	_ = cmd.Wait()
	return cmd.ProcessState.ExitCode()
}

func TestAClosedWindowEndsACommandInLittleMemory(t *testing.T) {
	harness.ResetSIGHUP(t)
	s := newSite(t, 1)
	window, tty, err := pty.Open()
	s.must(err)
	defer tty.Close()
	cmd := s.command(s.binary("ferry-install"), "check")
	cmd.Stdin, cmd.Stderr, cmd.SysProcAttr = tty, tty, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	s.awaitedByCheck(cmd.Start)
	s.must(window.Close())
	if code := exitCode(cmd); code != 130 {
		t.Errorf("exit code %d", code)
	}
	if kib := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss; kib > 1<<20 {
		t.Errorf("it took %d KiB", kib)
	}
}

func TestNohupKeepsACommandAtWork(t *testing.T) {
	s := newSite(t, 1)
	cmd := s.command(harness.NeedTool(t, "nohup"), s.binary("ferry-install"), "check")
	conn := s.awaitedByCheck(cmd.Start)
	s.must(cmd.Process.Signal(syscall.SIGHUP))
	s.must(conn.Close())
	if code := exitCode(cmd); code != 4 {
		t.Errorf("exit code %d, where the host should have failed the check", code)
	}
}
