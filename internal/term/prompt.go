package term

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	xterm "golang.org/x/term"
)

// ErrNobodyToAsk means that a question needed a terminal and there was none.
var ErrNobodyToAsk = errors.New("there is no terminal to ask on")

// Secret asks for a password or passphrase without echoing it.
func (u *UI) Secret(prompt string) (string, error) {
	return u.ask(prompt+":", func() (string, error) {
		answer, err := xterm.ReadPassword(int(os.Stdin.Fd()))
		_, _ = fmt.Fprintln(u.progress)
		return string(answer), err
	})
}

// Confirm asks a question whose default answer is no.
func (u *UI) Confirm(question string) (bool, error) {
	answer, err := u.ask(question+" [y/N]", func() (string, error) {
		return bufio.NewReader(os.Stdin).ReadString('\n')
	})
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes", err
}

func (u *UI) ask(prompt string, read func() (string, error)) (string, error) {
	terminal := int(os.Stdin.Fd())
	modes, err := xterm.GetState(terminal)
	if err != nil {
		return "", ErrNobodyToAsk
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.erase()
	_, _ = fmt.Fprint(u.progress, Plain(Wrap(prompt, u.progress.width()-len(" yes"))), " ")
	var answer string
	answered := make(chan error, 1)
	go func() {
		var err error
		answer, err = read()
		answered <- err
	}()
	select {
	case err := <-answered:
		return answer, err
	case <-u.Interrupted:
		_, _ = fmt.Fprintln(u.progress)
		return "", errors.Join(context.Canceled, xterm.Restore(terminal, modes))
	}
}
