// Package rehearse installs a bundle in a sandbox with no network and tries what it holds, so that a
// missing piece shows up while it can still be downloaded.
package rehearse

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ferry/internal/archive"
	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/rehearse/sandbox"
	"ferry/internal/term"
	"ferry/verify"
)

// Paths inside the sandbox.
const (
	prefix  = sandbox.Work + "/ferry"
	current = prefix + "/current"
)

// Options say what to rehearse.
type Options struct {
	Bundle string
	Policy verify.Policy
	// Keep leaves the installation and its logs on disk.
	Keep bool
}

type rehearsal struct {
	*Report
	ui      *term.UI
	bundle  *archive.Bundle
	sandbox *sandbox.Sandbox
}

// Run verifies and rehearses a bundle. If anything was tried, it returns the report even with an error.
func Run(ctx context.Context, options Options, ui *term.UI) (report *Report, err error) {
	verified, err := verify.Bundle(ctx, options.Bundle, options.Policy, ui)
	if err != nil {
		return nil, err
	}
	defer verified.Bundle.Close()
	r := &rehearsal{ui: ui, bundle: verified.Bundle}
	if r.Report, err = emptyReport(options.Bundle, r.bundle); err != nil {
		return nil, err
	}
	if r.sandbox, err = newSandbox(); err != nil {
		return nil, err
	}
	defer func() {
		if options.Keep {
			ui.Stepf("Kept: what the sandbox saw as %s is in %s", sandbox.Work, r.sandbox.Outside(sandbox.Work))
		} else {
			err = errors.Join(err, remove(r.sandbox.Dir))
		}
	}()
	if err := r.sandbox.Check(ctx); err != nil {
		return nil, err
	}

	installed, err := r.install(ctx, options)
	if installed && err == nil {
		err = r.resolvePackages(ctx)
		r.importWheels(ctx)
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	err = r.failures()
	r.Passed = err == nil
	return r.Report, err
}

// emptyReport refuses a bundle that cannot be tried on this machine.
func emptyReport(path string, bundle *archive.Bundle) (*Report, error) {
	if bundle.Delta != nil {
		return nil, fault.Input("%s is a delta, which cannot be installed by itself", path).Fix("rehearse what 'merge BASE DELTA' writes")
	}
	release, arch := bundle.Release, content.OwnArch
	others := slices.DeleteFunc(append([]string{}, release.Target.Arch...), func(target string) bool { return target == arch })
	if len(others) == len(release.Target.Arch) {
		return nil, fault.Failed("could not try %s: this machine is %s", strings.Join(others, " or "), arch).
			Fix("rehearse on a Linux machine of the bundle's architecture")
	}
	return &Report{Name: release.Name, Version: release.Version, Arch: arch, NotTried: others}, nil
}

func newSandbox() (*sandbox.Sandbox, error) {
	// /tmp is often too small for a cluster, or noexec.
	dir, err := os.MkdirTemp(cmp.Or(os.Getenv("TMPDIR"), "/var/tmp"), "ferry-rehearsal-")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return nil, fault.Failed("%w", err).Fix("set TMPDIR to a folder with room for the unpacked bundle")
	}
	return &sandbox.Sandbox{
		Dir: dir, Files: map[string]string{}, Path: current + "/bin",
		Hidden: []string{os.Getenv("HOME"), filepath.Dir(os.Getenv("SSH_AUTH_SOCK"))},
	}, nil
}

// remove also removes folders that were made read-only.
func remove(dir string) error {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
