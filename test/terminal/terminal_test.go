//go:build linux

// Package terminal runs the real commands on a pseudo-terminal of 80 columns.
package terminal

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/creack/pty"
	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

const (
	columns  = 80
	patience = 3 * time.Minute // a command that crawls runs for a sixteenth of it
)

// session is a shell that runs one command and stays, so that the kernel hangs up on nothing that the command left.
type session struct {
	*testing.T
	shell    *exec.Cmd
	terminal *os.File

	mu      sync.Mutex
	written []byte
}

var exitLine = regexp.MustCompile(`\[exit (\d+)\]`)

func (s *site) start(program string, args ...string) *session {
	s.Helper()
	return s.startScript(shellescape.QuoteCommand(append([]string{s.binary(program)}, args...)))
}

func (s *site) startScript(script string) *session {
	s.Helper()
	shell := s.command("sh", "-c", "trap : INT\n"+script+"\necho \"[exit $?]\"; read -r _")
	terminal, err := pty.StartWithSize(shell, &pty.Winsize{Rows: 24, Cols: columns})
	s.must(err)
	n := &session{T: s.T, shell: shell, terminal: terminal}
	s.Cleanup(func() {
		n.signal(syscall.SIGKILL)
		_, _ = shell.Wait(), terminal.Close()
	})
	go func() { _, _ = terminal.WriteTo(n) }()
	return n
}

func (n *session) Write(p []byte) (int, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.written = append(n.written, p...)
	return len(p), nil
}

// output is every byte so far, including what was overwritten since.
func (n *session) output() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return string(n.written)
}

// screen is what a person sees, with lines left as long as they were written.
func (n *session) screen() string {
	lines := strings.Split(n.output(), "\n")
	for i, line := range lines {
		seen := ""
		for pass := range strings.SplitSeq(line, "\r") {
			seen = pass + seen[min(len(pass), len(seen)):]
		}
		lines[i] = strings.TrimRight(seen, " ")
	}
	return strings.Join(lines, "\n")
}

func (n *session) signal(signal syscall.Signal) { _ = syscall.Kill(-n.shell.Process.Pid, signal) }

func (n *session) press(keys string) { _, _ = n.terminal.WriteString(keys) }

// await calls pause until the output matches.
func (n *session) await(pattern string, pause func()) {
	n.Helper()
	wanted := regexp.MustCompile(pattern)
	for deadline := time.Now().Add(patience); ; pause() {
		output := n.output()
		if wanted.MatchString(output) {
			return
		}
		if exitLine.MatchString(output) || time.Now().After(deadline) {
			n.Fatalf("no %s in:\n%q", pattern, output)
		}
	}
}

func (n *session) until(limit time.Duration, ready func() bool) {
	for deadline := time.Now().Add(limit); !ready() && time.Now().Before(deadline); {
		n.idle()
	}
}

func (n *session) idle() { time.Sleep(5 * time.Millisecond) }

// crawl lets the command run for a moment and holds it again, so that small inputs make long work.
func (n *session) crawl() {
	n.signal(syscall.SIGCONT)
	time.Sleep(time.Millisecond)
	n.signal(syscall.SIGSTOP)
	time.Sleep(15 * time.Millisecond)
}

// finish checks the exit code, and that the command left a tidy screen, a terminal that echoes and no process.
func (n *session) finish(code int) (screen string) {
	n.Helper()
	n.await(exitLine.String(), n.idle)
	if screen = n.screen(); !slices.Contains(strings.Split(screen, "\n"), fmt.Sprintf("[exit %d]", code)) {
		n.Fatalf("want exit code %d on a line of its own:\n%s", code, screen)
	}
	if regexp.MustCompile(`% \[|s left|so far|Ctrl-C quits|\^C\S`).MatchString(screen) && !slices.Contains(n.shell.Env, "TERM=dumb") { // whose progress stays
		n.Errorf("debris on the screen:\n%s", screen)
	}
	if strings.Contains(n.output(), "\x1b") {
		n.Errorf("an escape code in %q", n.output())
	}
	for _, pass := range strings.FieldsFunc(n.output(), func(r rune) bool { return r == '\r' || r == '\n' }) {
		if len(pass) > columns && len(strings.Fields(strings.TrimSuffix(pass, `\`))) > 2 {
			n.Errorf("too wide: %s", pass)
		}
	}
	if !n.echoes() {
		n.Error("the terminal does not echo")
	}
	n.until(promptly, func() bool { return len(n.processes()) == 0 }) // a child that was signalled needs a moment to die
	if left := n.processes(); len(left) > 0 {
		n.Errorf("still running: %v", left)
	}
	return screen
}

func (n *session) echoes() bool {
	modes, err := unix.IoctlGetTermios(int(n.terminal.Fd()), unix.TCGETS)
	return err == nil && modes.Lflag&unix.ECHO != 0
}

func (n *session) processes() (names []string) {
	all, _ := procfs.AllProcs()
	for _, process := range all {
		if stat, err := process.Stat(); err == nil && stat.Session == n.shell.Process.Pid && stat.PID != stat.Session && stat.State != "Z" {
			names = append(names, stat.Comm+" "+strconv.Itoa(stat.PID))
		}
	}
	return names
}
