package term

import (
	"fmt"
	"slices"

	"ferry/internal/redact"
)

// RedactSecrets makes u mask the given secrets in all further output, and also mask recognizable secrets on standard error.
// It skips a secret that is a plain word or number, whose masking would corrupt results and so reveal it.
func (u *UI) RedactSecrets(secrets ...string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	var all []string
	if previous := u.secrets.Load(); previous != nil {
		all = *previous
	}
	all = slices.DeleteFunc(slices.Concat(all, secrets), redact.IsPlainWord)
	u.secrets.Store(&all)
}

func (u *UI) redactResult(text string) string {
	if secrets := u.secrets.Load(); secrets != nil {
		return redact.Literals(text, *secrets...)
	}
	return text
}

// formatMessage masks before a message is wrapped, which could split a secret.
func (u *UI) formatMessage(format string, args ...any) string {
	text := fmt.Sprintf(format, args...)
	if secrets := u.secrets.Load(); secrets != nil {
		return redact.Message(text, *secrets...)
	}
	return text
}
