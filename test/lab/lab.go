// Package lab boots real hosts on one Linux machine: Debian containers with their own systemd and
// sshd, on a network that has no route out and no DNS. It needs root.
package lab

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"ferry/test/harness"
)

// User is the login on every host that has passwordless sudo.
const User = "ops"

// Lab is a running set of hosts, with a machine for their admin and one for an outsider.
type Lab struct {
	// Dir holds the lab's files, and is removed with it.
	Dir string
	// Key logs in as any user of any host. KnownHosts has each host's key, by name and by address.
	Key, KnownHosts string
	// SSHConfig makes "ssh -F SSHConfig NAME" work on the admin's machine.
	SSHConfig string
	Hosts     []*Host
	// Admin and Outsider share this machine's files and programs, but are on the lab's network only.
	Admin, Outsider *Node

	options Options
	name    string
	rootFS  string
	// lock shows that the lab's owner is alive, unless the lab is kept.
	lock *flock.Flock
	kept bool
}

// Available says why no lab can run here, or returns nil.
func Available() error {
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		return errors.New("root on Linux")
	}
	for _, tool := range []string{"debootstrap", "systemd-nspawn", "ip", "nsenter", "unshare", "setpriv", "ssh", "ssh-keygen"} {
		if _, err := exec.LookPath(tool); err != nil {
			return fmt.Errorf("%s (see .ci/packages.txt)", tool)
		}
	}
	return nil
}

// New starts a lab that ends with the test. It skips the test under -short, and treats a machine
// that cannot run a lab as harness.Lacking does.
func New(t testing.TB, hostNames ...string) *Lab {
	t.Helper()
	return Options{}.New(t, hostNames...)
}

// New is like the function of that name.
func (o Options) New(t testing.TB, hostNames ...string) *Lab {
	t.Helper()
	Need(t)
	l, err := o.Start(t.Context(), hostNames...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := l.Close(); err != nil {
			t.Error(err)
		}
	})
	return l
}

// Start boots a lab under a name of its own, and returns when every host takes logins. The hosts run
// until Close, or until this process dies; then the next lab to start clears away what is left.
func Start(ctx context.Context, hostNames ...string) (*Lab, error) {
	return Options{}.Start(ctx, hostNames...)
}

// Options choose other hosts than the usual ones.
type Options struct {
	// Python gives them the Python that Ansible needs.
	Python bool
	// LDAP gives them OpenLDAP's server and two NSS clients for it, sssd and nslcd.
	LDAP bool
	// Light ones run sshd alone, with no systemd and no IPv6, so that 200 fit on one machine.
	Light bool
}

// Start is like the function of that name.
func (o Options) Start(ctx context.Context, hostNames ...string) (*Lab, error) {
	return o.start(ctx, strings.ToLower(rand.Text()[:6]), false, hostNames)
}

// Keep is like Start, but the lab outlives this process until Remove. It replaces one of the same name.
func Keep(ctx context.Context, name string, hostNames ...string) (*Lab, error) {
	if err := Remove(name); err != nil {
		return nil, err
	}
	return Options{}.start(ctx, name, true, hostNames)
}

func (o Options) start(ctx context.Context, name string, kept bool, hostNames []string) (*Lab, error) {
	if err := Available(); err != nil {
		return nil, fmt.Errorf("the lab needs %w", err)
	}
	rootFS, err := rootFileSystem(ctx, o)
	if err != nil {
		return nil, err
	}
	dir := stateDir(name)
	l := &Lab{
		Dir: dir, Key: filepath.Join(dir, "id_ed25519"), KnownHosts: filepath.Join(dir, "known_hosts"),
		SSHConfig: filepath.Join(dir, "ssh_config"), options: o, name: name, rootFS: rootFS, kept: kept,
	}
	l.Admin, l.Outsider = l.node("admin", 200), l.node("outsider", 250)
	number := 10
	for _, hostName := range hostNames {
		if number++; number == l.Admin.number {
			number++
		}
		l.Hosts = append(l.Hosts, &Host{Node: l.node(hostName, number)})
	}
	if err := l.claim(); err != nil {
		return nil, err
	}
	if err := l.build(ctx); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func (l *Lab) build(ctx context.Context) error {
	if err := l.writeCredentials(ctx); err != nil {
		return err
	}
	if err := l.makeSwitch(ctx); err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(16)
	group.Go(func() error { return errors.Join(l.Admin.plugIn(ctx), l.Outsider.plugIn(ctx)) })
	for _, host := range l.Hosts {
		group.Go(func() error { return host.install(ctx) })
	}
	return group.Wait()
}

// Host returns the host of that name, and panics if there is none.
func (l *Lab) Host(name string) *Host {
	for _, host := range l.Hosts {
		if host.Name == name {
			return host
		}
	}
	panic("the lab has no host " + name)
}

// Close ends the lab's processes and removes its network and files.
func (l *Lab) Close() error {
	defer l.lock.Close()
	return Remove(l.name)
}

// run runs a command whose output matters only if it fails.
func run(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}

// Need ends a test as New does where no lab can run, for a test that starts its own.
func Need(t testing.TB) {
	t.Helper()
	harness.Slow(t)
	if err := Available(); err != nil {
		harness.Lacking(t, err.Error())
	}
}
