package transport

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"ferry/internal/fault"
)

// configReaders keeps a large cluster from starting one ssh for each host at once.
var configReaders = make(chan struct{}, 8)

// resolve asks OpenSSH's client, which connects to nothing for this, what ssh_config says about a
// host. No other reader agrees with it on Match, Include and system-wide crypto policies. A non-empty
// via overrides ProxyJump.
func resolve(ctx context.Context, endpoint Endpoint, via string) (*settings, error) {
	args := []string{"-G", "-T"}
	config := filepath.Join(home(), ".ssh", "config")
	if home() != account().HomeDir {
		// ssh ignores HOME, which every other path of Ferry's follows.
		if exists(config) {
			args = append(args, "-F", config)
		} else {
			args = append(args, "-F", os.DevNull)
		}
	}
	if endpoint.User != "" {
		args = append(args, "-l", endpoint.User)
	}
	if endpoint.Port != 0 {
		args = append(args, "-p", strconv.Itoa(endpoint.Port))
	}
	if via != "" {
		args = append(args, "-J", via)
	}
	configReaders <- struct{}{}
	output, err := exec.CommandContext(ctx, "ssh", append(args, "--", endpoint.Host)...).Output()
	<-configReaders
	if exit, refused := errors.AsType[*exec.ExitError](err); refused {
		complaint := strings.TrimSpace(strings.ReplaceAll(string(exit.Stderr), "\r", ""))
		return nil, fault.Input("%s: reading ssh_config: %s", endpoint.Host, complaint).
			Fix("correct the host's name or that file until 'ssh -G %s' succeeds", endpoint.Host)
	}
	if errors.Is(err, exec.ErrNotFound) && !exists(config) {
		return defaultSettings(endpoint), nil
	}
	if err != nil {
		return nil, fault.Failed("%s: reading %s: %w", endpoint.Host, config, err).Fix("install the OpenSSH client")
	}

	s := &settings{endpoint: endpoint, options: map[string][]string{}}
	for line := range strings.Lines(string(output)) {
		option, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		option = strings.ToLower(option)
		s.options[option] = append(s.options[option], value)
	}
	return s, nil
}

// defaultSettings are OpenSSH's, for a machine that has neither its client nor an ssh_config.
func defaultSettings(endpoint Endpoint) *settings {
	return &settings{endpoint: endpoint, options: map[string][]string{
		"hostname":                     {strings.ToLower(endpoint.Host)},
		"port":                         {strconv.Itoa(cmp.Or(endpoint.Port, 22))},
		"user":                         {cmp.Or(endpoint.User, account().Username)},
		"identityfile":                 {"~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ed25519"},
		"userknownhostsfile":           {"~/.ssh/known_hosts"},
		"globalknownhostsfile":         {"/etc/ssh/ssh_known_hosts"},
		"pubkeyauthentication":         {"yes"},
		"passwordauthentication":       {"yes"},
		"kbdinteractiveauthentication": {"yes"},
	}}
}

// unsupported names those of the options that are set, as a clause for an error that they may explain.
func (s *settings) unsupported(options ...string) string {
	var set []string
	for _, option := range options {
		if s.enabled(strings.ToLower(option)) {
			set = append(set, option)
		}
	}
	if len(set) == 0 {
		return ""
	}
	return "; ssh_config sets " + strings.Join(set, " and ") + ", which Ferry does not support"
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
