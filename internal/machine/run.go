package machine

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"ferry/internal/fault"
)

// Command is a program to run to its end, in a private folder that is removed afterwards.
type Command struct {
	// Purpose names it in errors.
	Purpose string
	Args    []string
	// Account is empty for the helper's own identity. Group is a further group to give it.
	Account, Group string
	// Files are put into the folder, which is also its home.
	Files map[string]string
	// Log takes its standard error, in a folder that the account owns.
	Log     string
	Timeout time.Duration
}

// Outcome is what a command printed and, if it failed, why.
type Outcome struct {
	Output  string
	Failure string
}

// Err returns the failure, or nil.
func (o Outcome) Err() error {
	if o.Failure == "" {
		return nil
	}
	return errors.New(o.Failure)
}

// Run runs a command. It returns an error only if the command could not be tried.
func (m *Machine) Run(ctx context.Context, command Command) (Outcome, error) {
	account, err := credential(ctx, command.Account, command.Group)
	if err != nil {
		return Outcome{}, err
	}
	home, err := m.privateFolder(account, command.Files)
	if err != nil {
		return Outcome{}, err
	}
	defer func() { _ = asOwnerOf(home, func() error { return os.RemoveAll(home) }) }()
	var log *os.File
	if err := asOwnerOf(filepath.Dir(command.Log), func() (err error) {
		log, err = os.OpenFile(command.Log, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o640)
		return err
	}); err != nil {
		return Outcome{}, err
	}
	defer func() { _ = log.Close() }()

	limited, cancel := context.WithTimeout(ctx, command.Timeout)
	defer cancel()
	var output bytes.Buffer
	cmd := exec.CommandContext(limited, command.Args[0], command.Args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = home, &output, log
	cmd.Env = []string{"HOME=" + home, "LANG=C.UTF-8", "PATH=" + m.Prefix.Bin() + ":" + systemPath}
	endGroupOnCancel(cmd)
	cmd.SysProcAttr.Credential = account
	if err = cmd.Run(); err == nil || ctx.Err() != nil {
		return Outcome{Output: output.String()}, ctx.Err()
	}
	if limited.Err() != nil {
		err = errors.New("no result after " + command.Timeout.String())
	}
	failure := fault.Failed("%s failed: %w%s", command.Purpose, err, indented(causeIn(command.Log, 0))).Fix("the whole log is %s", command.Log)
	return Outcome{output.String(), failure.Error()}, nil
}

func (m *Machine) privateFolder(account *syscall.Credential, files map[string]string) (string, error) {
	folder, err := os.MkdirTemp(m.Prefix.Temp(), "ferry-")
	if err != nil {
		return "", err
	}
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, filepath.Base(name)), []byte(text), 0o644))
	}
	if account != nil {
		err = errors.Join(err, os.Chown(folder, int(account.Uid), int(account.Gid)))
	}
	return folder, err
}

// endGroupOnCancel makes a command's children end with it.
func endGroupOnCancel(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 5 * time.Second
}
