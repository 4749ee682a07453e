// Package trail keeps the record of every command that changes a cluster: a hash-chained log on the
// masters, with its head on every host.
package trail

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"strings"
	"time"

	"ferry/internal/fault"
	"ferry/internal/machine"
	"ferry/internal/node"
	"ferry/verify"
)

// Format is the version of entries and heads. A later one keeps the line's frame, and the fields
// format, number and previous.
const Format = 1

// Outcome is how a command ended.
type Outcome string

// A command that takes the lock writes Started, and later how it ended. One that fails before that is Refused.
const (
	Started     Outcome = "started"
	Succeeded   Outcome = "succeeded"
	Failed      Outcome = "failed"
	Refused     Outcome = "refused"
	Interrupted Outcome = "interrupted"
	// Running and Unfinished are never stored. They stand for a start that has no end.
	Running    Outcome = "running"
	Unfinished Outcome = "never finished"
)

// Command is one run of ferry-install.
type Command struct {
	ID string `json:"id"`
	// Line is the subcommand and its arguments.
	Line    []string  `json:"command"`
	Version string    `json:"ferry"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	Admin   Admin     `json:"admin"`
	// Logins are the different logins that the hosts saw.
	Logins  []machine.Login    `json:"logins"`
	Bundle  *node.BundleID     `json:"bundle,omitempty"`
	Signers []verify.Signature `json:"signers,omitempty"`
	Reason  string             `json:"reason,omitempty"`
	Changes []string           `json:"changes,omitempty"`
	// Absent names the hosts that did not answer.
	Absent   []string   `json:"absent,omitempty"`
	Outcome  Outcome    `json:"outcome"`
	ExitCode fault.Code `json:"exit_code,omitempty"`
	Error    string     `json:"error,omitempty"`
}

// Admin is who ran a command, as their own machine tells it.
type Admin struct {
	Account string `json:"account"`
	// SudoUser became that account with sudo.
	SudoUser string `json:"sudo_user,omitempty"`
	Machine  string `json:"machine"`
}

func (a Admin) String() string {
	if a.SudoUser != "" {
		return fmt.Sprintf("%s as %s@%s", a.SudoUser, a.Account, a.Machine)
	}
	return a.Account + "@" + a.Machine
}

// Short is the command without its flags, and with files by their last name alone.
func (c Command) Short() string {
	var words []string
	for _, word := range c.Line {
		if !strings.HasPrefix(word, "--") {
			words = append(words, path.Base(word))
		}
	}
	return strings.Join(words, " ")
}

// entry is the start or the end of a command.
type entry struct {
	Format int `json:"format"`
	// Number counts from 1, and Previous is the digest of the entry before. A waiting entry has neither.
	Number   int    `json:"number,omitempty"`
	Previous string `json:"previous,omitempty"`
	Command
	// Found keeps the signs of tampering that were there when the entry was made, which later heads would hide.
	Found []string `json:"found,omitempty"`
	// WaitedOn names the hosts that held the entry until a log could take it.
	WaitedOn []string `json:"waited_on,omitempty"`
}

// key is the same for an entry while it waits and once it is in the log.
func (e entry) key() string { return fmt.Sprintf("%s-%s.json", e.ID, e.Outcome) }

// link is an entry as a log holds it.
type link struct {
	entry
	digest string
	line   []byte
}

// maxNumber keeps a forged number from overflowing.
const maxNumber = 1 << 30

func seal(e entry) link {
	body, _ := json.Marshal(e) // it holds nothing that JSON cannot
	digest, line := frame(body)
	return link{e, digest, line}
}

func frame(body []byte) (digest string, line []byte) {
	digest = fmt.Sprintf("%x", sha256.Sum256(body))
	return digest, fmt.Appendf(nil, `{"sha256":"%s","entry":%s}`, digest, body)
}

// unseal accepts only the very bytes that seal would give the entry's text.
func unseal(line []byte) (l link, ok bool) {
	_, body, _ := bytes.Cut(line, []byte(`","entry":`))
	body = bytes.TrimSuffix(body, []byte("}"))
	digest, framed := frame(body)
	l.digest, l.line = digest, line
	err := json.Unmarshal(body, &l.entry)
	return l, bytes.Equal(framed, line) && (err == nil || l.Format > Format) && l.Format > 0 && l.Number >= 0 && l.Number < maxNumber
}

// head is the newest entry that a host has heard of.
type head struct {
	Format int    `json:"format"`
	Number int    `json:"number"`
	SHA256 string `json:"sha256"`
	// Keepers are the hosts whose logs had that entry.
	Keepers []string `json:"keepers"`
}

func (h head) String() string {
	text, _ := json.Marshal(h)
	return string(text) + "\n"
}

// parseHead returns nil for a text that is no head.
func parseHead(text string) *head {
	var h head
	if json.Unmarshal([]byte(text), &h) != nil || h.Format < 1 || h.Number < 1 || h.Number >= maxNumber || len(h.SHA256) != 2*sha256.Size {
		return nil
	}
	return &h
}
