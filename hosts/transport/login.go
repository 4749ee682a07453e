package transport

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"ferry/internal/fault"
	"ferry/internal/term"
)

const (
	methodKey         = "publickey"
	methodInteractive = "keyboard-interactive"
	methodPassword    = "password"
)

var errLoginRefused = errors.New("login refused")

// login picks the credentials for one handshake.
type login struct {
	ui       *term.UI
	settings *settings
	line     *line
	// keys and methods are those not tried yet.
	keys     []offer
	methods  []string
	password *attempt

	// passed counts the steps done on a server that wants several.
	passed  int
	allowed []string
	tried   []string
	// obstacles are the reasons why a credential could not be used.
	obstacles []error
	// unanswered is set when the server asked something that nobody could answer.
	unanswered error
}

func (s *settings) loginMethods() []string {
	option := map[string]string{
		methodKey: "pubkeyauthentication", methodInteractive: "kbdinteractiveauthentication", methodPassword: "passwordauthentication",
	}
	preferred := cmp.Or(s.get("preferredauthentications"), methodKey+","+methodInteractive+","+methodPassword)
	return slices.DeleteFunc(strings.Split(preferred, ","), func(method string) bool { return !s.enabled(option[method]) })
}

// next is called after each step that did not complete the login.
func (l *login) next(state *ssh.ClientAuthContext) (ssh.AuthMethod, error) {
	l.allowed = state.AllowedMethods
	advanced := len(state.PartialSuccessMethods) > l.passed
	l.passed = len(state.PartialSuccessMethods)
	if l.password.used {
		if l.unanswered != nil {
			return nil, l.unanswered
		}
		if !advanced {
			return nil, l.password.refuse()
		}
		l.password.end(true)
		l.password.used = false
	}

	for i, method := range l.methods {
		switch {
		case !slices.Contains(l.allowed, method):
		case method == methodKey && len(l.keys) > 0:
			return l.nextKey(), nil
		case method == methodInteractive:
			l.methods = slices.Delete(l.methods, i, i+1)
			return ssh.KeyboardInteractive(l.answer), nil
		case method == methodPassword:
			l.methods = slices.Delete(l.methods, i, i+1)
			return ssh.PasswordCallback(func() (string, error) { return consult(l, l.password.value) }), nil
		}
	}
	return nil, l.failure()
}

// nextKey offers one key at a time, so that one which cannot be opened does not block the rest.
func (l *login) nextKey() ssh.AuthMethod {
	key := l.keys[0]
	l.keys = l.keys[1:]
	if !slices.Contains(l.tried, key.origin) {
		l.tried = append(l.tried, key.origin)
	}
	return ssh.PublicKeys(lazySigner{key.public, func() (ssh.Signer, error) { return consult(l, key.open) }})
}

var (
	passwordPrompt = regexp.MustCompile(`(?i)password`)
	otherPassword  = regexp.MustCompile(`(?i)one[- ]time|\b(new|otp|token|code)\b`)
)

// answer gives the password to a password prompt only. Any other question goes to the user.
func (l *login) answer(_, instruction string, questions []string, _ []bool) ([]string, error) {
	answers := make([]string, len(questions))
	for i, question := range questions {
		ask := l.password.value
		if l.password.used || !passwordPrompt.MatchString(question) || otherPassword.MatchString(question) {
			ask = func() (string, error) { return l.askUser(strings.Trim(instruction+"\n"+question, ": \n")) }
		}
		var err error
		if answers[i], err = consult(l, ask); err != nil {
			return nil, err
		}
	}
	return answers, nil
}

func (l *login) askUser(question string) (string, error) {
	answer, err := l.ui.Secret(fmt.Sprintf("(%s) %s", l.settings, question))
	if err != nil {
		l.unanswered = fault.Failed("the server asks %q: %w", question, err).Fix("run on a terminal")
	}
	return answer, l.unanswered
}

// consult runs a step that may wait for a person, without counting the wait against the host.
func consult[T any](l *login, step func() (T, error)) (T, error) {
	defer l.line.pause()()
	value, err := step()
	if err != nil && !slices.Contains(l.obstacles, err) {
		l.obstacles = append(l.obstacles, err)
	}
	return value, err
}

func (l *login) failure() error {
	tried := "there is no key to try"
	if len(l.tried) > 0 {
		tried = "Ferry tried keys from " + strings.Join(l.tried, ", ")
	}
	options := []string{"PKCS11Provider", "HostbasedAuthentication"}
	if slices.Contains(l.allowed, "gssapi-with-mic") {
		options = append(options, "GSSAPIAuthentication")
	}
	refused := fault.Failed("%w: the server takes %s, and %s%s", errLoginRefused,
		strings.Join(l.allowed, " or "), tried, l.settings.unsupported(options...)).
		Fix("set user and key under [ssh] in cluster.toml to a login that the host accepts")
	return errors.Join(append([]error{refused}, l.obstacles...)...)
}
