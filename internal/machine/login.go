package machine

import (
	"cmp"
	"context"
	"os"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
)

// Login is who runs the helper, as the host sees it.
type Login struct {
	// User logged in, and works as the account As.
	User string `json:"user"`
	As   string `json:"as"`
	// From is the SSH client's address.
	From string `json:"from,omitempty"`
}

func ownLogin(ctx context.Context) Login {
	account := strconv.Itoa(os.Geteuid())
	if fields, err := lookup(ctx, "passwd", account); err == nil {
		account = fields[0]
	}
	return Login{User: cmp.Or(os.Getenv("SUDO_USER"), account), As: account, From: sshClient()}
}

// sshClient looks in the process's ancestors too, since sudo drops the variable.
func sshClient() string {
	for process, err := procfs.Self(); err == nil; {
		environment, _ := process.Environ()
		for _, variable := range environment {
			if connection, found := strings.CutPrefix(variable, "SSH_CONNECTION="); found {
				address, _, _ := strings.Cut(connection, " ")
				return address
			}
		}
		status, _ := process.Stat()
		process, err = procfs.NewProc(status.PPID)
	}
	return ""
}
