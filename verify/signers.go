package verify

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"golang.org/x/crypto/ssh"

	"ferry/internal/archive"
	"ferry/internal/fault"
	"ferry/internal/textfile"
)

// allowedSigner is one line of an allowed_signers file, as ssh-keygen(1) defines it.
type allowedSigner struct {
	line int
	// principals and namespaces are pattern lists.
	principals, namespaces  string
	key                     ssh.PublicKey
	authority               bool
	validAfter, validBefore time.Time
}

// maxBadLines keeps the message short when the file is something else altogether.
const maxBadLines = 10

var errBareKey = errors.New("this is a bare public key, with no name before it")

func readAllowedSigners(path string) ([]allowedSigner, error) {
	text, err := textfile.ReadPlain(path)
	if err != nil {
		return nil, err
	}
	return parseAllowedSigners(path, text)
}

// describeSigners names the key on each line of a file that can be read.
func describeSigners(path string) (described []string) {
	text, _ := textfile.ReadPlain(path)
	for number, line := range textfile.Lines(text) {
		if signer, err := parseAllowedSigner(line); err == nil {
			described = append(described, fmt.Sprintf("line %d: %s %s", number, signer.principals, ssh.FingerprintSHA256(signer.key)))
		}
	}
	return described
}

func parseAllowedSigners(path, text string) ([]allowedSigner, error) {
	var signers []allowedSigner
	var problems []error
	for number, line := range textfile.Lines(text) {
		signer, err := parseAllowedSigner(line)
		if err != nil {
			problems = append(problems, fmt.Errorf("%s:%d: %w", path, number, err))
		}
		if len(problems) == maxBadLines {
			break
		}
		signer.line = number
		signers = append(signers, signer)
	}
	if len(signers) == 1 && errors.Is(errors.Join(problems...), errBareKey) {
		return nil, fault.Input("%s is a bare public key, not an allowed_signers file", path).
			Fix(`name the allowed_signers that keygen wrote beside it; or, to make one, run: echo "builder@example.org $(cat %s)" >>allowed_signers`, shellescape.Quote(path))
	}
	if len(problems) > 0 {
		return nil, fault.Input("%w", errors.Join(problems...)).
			Fix(`write each line as: builder@example.org namespaces="%s" ssh-ed25519 AAAA...`, archive.Namespace)
	}
	return signers, nil
}

func parseAllowedSigner(line string) (allowedSigner, error) {
	signer := allowedSigner{namespaces: "*"}
	var rest string
	if quoted, found := strings.CutPrefix(line, `"`); found {
		signer.principals, rest, _ = strings.Cut(quoted, `"`)
	} else if end := strings.IndexAny(line, " \t"); end >= 0 {
		signer.principals, rest = line[:end], line[end:]
	}
	key, _, options, _, err := ssh.ParseAuthorizedKey([]byte(rest))
	if err != nil || signer.principals == "" {
		if _, _, options, _, err := ssh.ParseAuthorizedKey([]byte(line)); err == nil && len(options) == 0 {
			return signer, errBareKey
		}
		return signer, errors.New("expected a name, then any options, then a public key")
	}
	signer.key = key
	seen := map[string]bool{}
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		if name = strings.ToLower(name); seen[name] {
			return signer, fmt.Errorf("option %s is given twice", name)
		}
		seen[name] = true
		if err := signer.setOption(name, value); err != nil {
			return signer, err
		}
	}
	if !signer.validBefore.IsZero() && !signer.validBefore.After(signer.validAfter) {
		return signer, errors.New("valid-before is not later than valid-after")
	}
	return signer, nil
}

func (s *allowedSigner) setOption(name, quoted string) (err error) {
	value, opened := strings.CutPrefix(quoted, `"`)
	value, closed := strings.CutSuffix(value, `"`)
	switch name {
	case "cert-authority":
		if s.authority = true; quoted != "" {
			return errors.New("option cert-authority takes no value")
		}
		return nil
	case "namespaces":
		s.namespaces = value
	case "valid-after":
		s.validAfter, err = parseTime(value)
	case "valid-before":
		s.validBefore, err = parseTime(value)
	default:
		return fmt.Errorf("unknown option %q; there are cert-authority, namespaces, valid-after and valid-before", name)
	}
	if !opened || !closed || strings.Contains(value, `"`) {
		return fmt.Errorf("the value of %s needs one pair of double quotes", name)
	}
	return err
}

// parseTime reads YYYYMMDD[HHMM[SS]], in local time unless it ends in Z or UTC.
func parseTime(text string) (time.Time, error) {
	const layout = "20060102150405"
	digits, zone := strings.ToUpper(text), time.Local
	for _, suffix := range []string{"Z", "UTC"} {
		if cut, found := strings.CutSuffix(strings.ToUpper(text), suffix); found {
			digits, zone = cut, time.UTC
		}
	}
	if n := len(digits); n == 8 || n == 12 || n == 14 {
		if parsed, err := time.ParseInLocation(layout[:n], digits, zone); err == nil && parsed.Unix() > 0 {
			return parsed, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time after 1970 in the form YYYYMMDD[HHMM[SS]][Z]", text)
}
