package output

import (
	"os"
	"os/signal"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// ignoredAtStart holds what nohup, or a script's &, asked to ignore. It is read before main takes over any signal.
var ignoredAtStart = slices.DeleteFunc([]os.Signal{syscall.SIGHUP, syscall.SIGINT}, func(s os.Signal) bool { return !signal.Ignored(s) })

// catchSignals keeps signals from ending this process, and leaves the ignored ones ignored for its children.
func catchSignals() chan os.Signal {
	caught := make(chan os.Signal, 8)
	signal.Notify(caught, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGPIPE, syscall.SIGUSR1, syscall.SIGUSR2)
	for _, ignored := range ignoredAtStart {
		signal.Ignore(ignored)
	}
	return caught
}

// relaySignals passes signals on to the child, less those that it gets from the keyboard itself.
func relaySignals(caught <-chan os.Signal, child *os.Process) {
	for s := range caught {
		typed := (s == syscall.SIGINT || s == syscall.SIGQUIT) && inForeground()
		if s != syscall.SIGPIPE && !typed {
			_ = child.Signal(s)
		}
	}
}

func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer func() { _ = terminal.Close() }()
	group, err := unix.IoctlGetUint32(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && int(group) == unix.Getpgrp()
}
