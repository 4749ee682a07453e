package machine

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	// localSources are the NSS sources that cannot be offline.
	localSources      = []string{"files", "compat", "db", "systemd", "mymachines"}
	nssAccountsLine   = regexp.MustCompile(`(?m)^\s*(?:passwd|group)(?:_compat)?\s*:([^#\n]*)`)
	nssActionsPattern = regexp.MustCompile(`\[[^\]]*\]`)
)

// parseDirectorySources returns the non-local sources of accounts and groups in the text of an nsswitch.conf.
func parseDirectorySources(config string) (sources []string) {
	for _, match := range nssAccountsLine.FindAllStringSubmatch(config, -1) {
		for source := range strings.FieldsSeq(nssActionsPattern.ReplaceAllString(match[1], " ")) {
			if !slices.Contains(localSources, source) && !slices.Contains(sources, source) {
				sources = append(sources, source)
			}
		}
	}
	return sources
}

// requireDirectoryOnline fails unless a name that getent did not find is certain not to exist:
// getent's exit code is the same for an unknown name and for an offline directory service.
func requireDirectoryOnline(ctx context.Context) error {
	config, err := readText("/etc/nsswitch.conf")
	if err != nil {
		return err
	}
	for _, source := range parseDirectorySources(config) {
		if err := probeSource(ctx, source); err != nil {
			return fmt.Errorf("NSS source %s in /etc/nsswitch.conf is not known to be online: %w", source, err)
		}
	}
	return nil
}

func probeSource(ctx context.Context, source string) error {
	switch source {
	// sssd and winbindd answer "not found" while they are offline.
	case "sss":
		return probeSSSD(ctx)
	case "winbind":
		_, err := system(ctx, "wbinfo", "--ping-dc")
		return err
	}
	// The lookup reaches files, which has root, unless the source reports UNAVAIL or TRYAGAIN.
	_, err := system(ctx, "getent", "--service", source+" [UNAVAIL=return TRYAGAIN=return] files", "passwd", "root")
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		return errors.New("lookups report that it is unavailable")
	}
	return err
}

func probeSSSD(ctx context.Context) error {
	// RHEL lists sss in nsswitch.conf on hosts that have joined no domain.
	if snippets, _ := filepath.Glob("/etc/sssd/conf.d/*.conf"); len(snippets) == 0 && !exists("/etc/sssd/sssd.conf") {
		return nil
	}
	if _, err := exec.LookPath("sssctl"); err != nil {
		return errors.New("sssctl, from the package sssd-tools, is required to read its status")
	}
	domains, err := system(ctx, "sssctl", "domain-list")
	if err != nil {
		return err
	}
	for domain := range strings.FieldsSeq(domains) {
		// sssctl translates its output.
		status, err := system(ctx, "env", "LC_ALL=C", "sssctl", "domain-status", "--online", domain)
		if err != nil {
			return err
		}
		if !strings.Contains(status, "status: Online") {
			return fmt.Errorf("domain %s is offline", domain)
		}
	}
	return nil
}
