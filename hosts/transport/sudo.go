package transport

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"

	"al.essio.dev/pkg/shellescape"

	"ferry/internal/fault"
)

const sudoRemedy = "give this login sudo rights, log in as root, or install without root"

// sudo starts scripts as root on one host.
type sudo struct {
	client   *client
	password *secret
	// needsTerminal is set once the host has shown that it has requiretty.
	needsTerminal atomic.Bool
}

func (s *sudo) bash(ctx context.Context, script string) (*Process, error) {
	withTerminal := s.needsTerminal.Load()
	process, err := s.start(ctx, script, withTerminal)
	if err != nil && !withTerminal && strings.Contains(err.Error(), "must have a tty") {
		s.needsTerminal.Store(true)
		return s.start(ctx, script, true)
	}
	return process, err
}

// start hands the script over only once it runs as root, so a start that failed can be repeated.
func (s *sudo) start(ctx context.Context, script string, withTerminal bool) (*Process, error) {
	process, err := s.client.bash(ctx, elevation(withTerminal))
	if err != nil {
		return nil, err
	}
	attempt := s.password.attempt(s.client.settings.String())
	err = process.load("unset LC_ALL; "+script, s.client.settings.silence(), func() (string, error) {
		if attempt.used {
			return "", attempt.refuse()
		}
		return attempt.value()
	})
	attempt.end(err == nil)
	if err == nil {
		return process, nil
	}
	failure := fault.Failed("%s: becoming root with sudo: %w", s.client.settings, err)
	if _, hasRemedy := errors.AsType[*fault.Error](err); !hasRemedy {
		failure = failure.Fix(sudoRemedy)
	}
	return nil, failure
}

// elevation returns a script that replaces itself with a loader run by root. LC_ALL keeps sudo's
// messages in English.
func elevation(withTerminal bool) string {
	command := "exec sudo -S -H -p " + sudoPrompt + " -- " + loaderCommand
	if withTerminal {
		// script(1) makes a terminal that sudo only has to own. The streams pass by it as descriptors
		// 3 to 5, so they stay binary-clean, and no second session is needed.
		command = `type script >/dev/null || { echo "sudo has requiretty, for which the host needs script from util-linux" >&2; exit 127; }
			SHELL=$BASH exec script -qec ` + shellescape.Quote(command+" <&3 >&4 2>&5") +
			" /dev/null 3<&0 4>&1 5>&2 </dev/null >/dev/null"
	}
	return "((EUID)) || exec " + loaderCommand + "\nexport LC_ALL=C\n" + command
}
