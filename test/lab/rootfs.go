package lab

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/gofrs/flock"
)

const (
	suite = "bookworm"
	// Neither Java nor Python may come in. tcsh and zsh are there to be tried as login shells.
	usualPackages = "systemd,systemd-sysv,libpam-systemd,dbus,openssh-server,sudo,iproute2,nftables,procps,cron,tcsh,zsh"
)

// rootFileSystem returns the cached Debian system under every host's overlay, making it the first time.
func rootFileSystem(ctx context.Context, options Options) (string, error) {
	packages := usualPackages
	if options.Python {
		packages += ",python3"
	}
	if options.LDAP {
		packages += ",slapd,sssd-ldap,sssd-dbus,sssd-tools,libnss-sss,nslcd,libnss-ldapd"
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "ferry-lab", fmt.Sprintf("%s-%.4x", suite, sha256.Sum256([]byte(packages))))
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return "", err
	}
	lock := flock.New(dir + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}

	fmt.Fprintln(os.Stderr, "lab: making the hosts' root file system, once, in", dir)
	partial := dir + ".partial"
	if err := os.RemoveAll(partial); err != nil {
		return "", err
	}
	// In namespaces of its own, debootstrap leaves no mount or process behind even when it is killed.
	if err := run(exec.CommandContext(ctx, "unshare", "--mount", "--pid", "--kill-child", "--mount-proc",
		"debootstrap", "--variant=minbase", "--include="+packages, suite, partial)); err != nil {
		return "", err
	}
	return dir, os.Rename(partial, dir)
}
