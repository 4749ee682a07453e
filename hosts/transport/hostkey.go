package transport

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
	xknownhosts "golang.org/x/crypto/ssh/knownhosts"

	"ferry/internal/fault"
	"ferry/internal/term"
)

// hostKeys is what the known_hosts files say about one host.
type hostKeys struct {
	settings *settings
	// name is the host and port under which keys are recorded.
	name string
	// files are searched; a confirmed key is added to the first.
	files []string
	known *knownHosts
}

func (d *Dialer) loadHostKeys(s *settings) (*hostKeys, error) {
	if clause := s.unsupported("RevokedHostKeys"); clause != "" {
		return nil, fault.Input("the host key cannot be checked%s", clause).
			Fix("list those keys as @revoked in known_hosts, and set 'RevokedHostKeys none' for these hosts")
	}
	h := &hostKeys{settings: s, name: s.address()}
	if alias := s.get("hostkeyalias"); alias != "" {
		h.name = net.JoinHostPort(alias, "22")
	}
	if s.endpoint.KnownHosts != "" {
		h.files = []string{s.endpoint.KnownHosts}
	}
	if h.files == nil || s.isJump {
		for _, name := range strings.Fields(s.get("userknownhostsfile") + " " + s.get("globalknownhostsfile")) {
			h.files = append(h.files, s.path(name))
		}
	}
	if h.files == nil {
		return nil, fault.Input("ssh_config names no file of host keys").Fix("set known_hosts under [ssh] in cluster.toml")
	}
	var err error
	h.known, err = d.knownHosts(h.files)
	return h, err
}

// order sorts host key algorithms so that the server shows a key that can be checked, if it has one.
func (h *hostKeys) order(algorithms []string) []string {
	hasAuthority := slices.ContainsFunc(h.known.HostKeys(h.name), func(key knownhosts.PublicKey) bool { return key.Cert })
	recorded := h.known.HostKeyAlgorithms(h.name)
	algorithms = prefer(algorithms, func(name string) bool { return name == ssh.KeyAlgoED25519 })
	algorithms = prefer(algorithms, func(name string) bool { return strings.Contains(name, "-cert-") == hasAuthority })
	return prefer(algorithms, func(name string) bool { return slices.Contains(recorded, name) })
}

// check accepts a recorded key, and an unknown one that the user confirms.
func (h *hostKeys) check(ui *term.UI, key ssh.PublicKey) error {
	// The library wants the peer's address, but looks only at the name.
	err := h.known.HostKeyCallback()(h.name, &net.TCPAddr{}, key)
	if err == nil {
		return nil
	}
	shown := key.Type() + " " + ssh.FingerprintSHA256(key)
	mismatch, compared := errors.AsType[*xknownhosts.KeyError](err)
	switch {
	case !compared:
		return fault.Failed("the host key %s is not valid: %w", shown, err).Fix("have the host's key or certificate replaced")
	case len(mismatch.Want) > 0:
		old := mismatch.Want[0]
		old.Filename = h.known.originals.Replace(old.Filename)
		return fault.Failed("the host key has changed: it is now %s, but %s:%d has %s %s",
			shown, old.Filename, old.Line, old.Key.Type(), ssh.FingerprintSHA256(old.Key)).
			Fix("someone may be intercepting the connection; only if the host was reinstalled, run: ssh-keygen -R '%s' -f '%s'",
				knownhosts.Normalize(h.name), old.Filename)
	}
	if h.mayAsk() {
		confirmed, _ := ui.Confirm(fmt.Sprintf("The host key of %s is not known: %s\nTrust it and add it to %s?",
			knownhosts.Normalize(h.name), shown, h.files[0]))
		if confirmed {
			return h.record(key)
		}
	}
	return h.unknown(shown)
}

func (h *hostKeys) mayAsk() bool {
	return !h.settings.enabled("batchmode") && h.settings.get("stricthostkeychecking") != "true"
}

func (h *hostKeys) unknown(shown string) error {
	s := h.settings
	clause := s.unsupported("KnownHostsCommand", "VerifyHostKeyDNS")
	if lax := s.get("stricthostkeychecking"); lax == "false" || lax == "accept-new" {
		clause += "; Ferry trusts no key unseen, whatever StrictHostKeyChecking says"
	}
	return fault.Failed("unknown host key %s: it is not in %s%s", shown, h.files[0], clause).
		Fix("compare it with 'ssh-keygen -lf' of the host's own /etc/ssh/ssh_host_*_key.pub, then confirm it on a terminal or run: "+
			"ssh-keyscan -p %s %s >> '%s'", s.get("port"), s.get("hostname"), h.files[0])
}

func (h *hostKeys) record(key ssh.PublicKey) error {
	path := h.files[0]
	line := knownhosts.Line([]string{h.name}, key) + "\n"
	if old, _ := os.ReadFile(path); len(old) > 0 && old[len(old)-1] != '\n' {
		line = "\n" + line
	}
	_ = os.MkdirAll(filepath.Dir(path), 0o700) // a failure shows when the file is opened
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		_, err = file.WriteString(line)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fault.Failed("recording the host key: %w", err).Fix("name a known_hosts file that you can write")
	}
	return nil
}
