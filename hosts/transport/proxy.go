package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"ferry/internal/fault"
)

// proxy keeps the command on the terminal, where it may ask for a password, but deaf to Ctrl-C and hang-ups:
// an interrupted command still needs its connections, to clean up and to write the audit trail.
func proxy(ctx context.Context, command string) (net.Conn, error) {
	cmd := exec.Command("sh", "-c", "trap '' INT HUP; exec "+command)
	cmd.Stderr = os.Stderr
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return nil, fault.Failed("starting the ProxyCommand: %w", err)
	}
	pipe, _ := stdin.(*os.File).Stat()
	conn := relay(stdout, stdin, func() { _, _ = stdin.Close(), cmd.Wait() })
	return proxied{conn, ctx, cmd.Process, pipe}, nil
}

// proxied signals its command before Close returns, since Ferry may exit at once.
type proxied struct {
	net.Conn
	ctx     context.Context
	command *os.Process
	input   os.FileInfo
}

func (p proxied) Close() error {
	var wrapped []int
	if p.ctx.Err() != nil { // they were kept from the interrupt, and one that hangs does not see its input end
		wrapped = readersBelow(p.command.Pid, p.input)
	}
	_ = p.command.Signal(syscall.SIGTERM)
	for _, pid := range wrapped {
		_ = syscall.Kill(pid, syscall.SIGTERM)
	}
	return p.Conn.Close()
}

// readersBelow lists the descendants whose standard input is the pipe. That leaves out a shell's
// background jobs, which Ctrl-C would not have ended either.
func readersBelow(parent int, pipe os.FileInfo) (readers []int) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*", parent))
	for _, thread := range threads {
		children, _ := os.ReadFile(thread + "/children")
		for child := range strings.FieldsSeq(string(children)) {
			pid, _ := strconv.Atoi(child)
			if input, err := os.Stat("/proc/" + child + "/fd/0"); err == nil && os.SameFile(input, pipe) {
				readers = append(readers, pid)
			}
			readers = append(readers, readersBelow(pid, pipe)...)
		}
	}
	return readers
}
