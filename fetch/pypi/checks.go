package pypi

import (
	"context"
	"crypto/sha512"
	"fmt"
	"io"
	"slices"
	"strings"

	"ferry/fetch"
	"ferry/internal/content"
	"ferry/internal/fault"
)

// checkHashes holds a file to the hashes in the user's requirements. Those of a built wheel apply to its source.
func (c *catalog) checkHashes(ctx context.Context, p *project, file *candidate) error {
	allowed, origin := p.hashesFor(file.version)
	if setting := c.Manifest.Python.Wanted.RequireHashes; setting != "" && len(allowed) == 0 && file.path == "" && !p.hasSource() {
		return fault.Input("%s is set, and %s %s has no hash", setting, p.name, file.version).Fix("add %s==%s with its --hash to the requirements file", p.name, file.version)
	}
	if len(allowed) == 0 || file.built {
		return nil
	}
	fetched, err := file.fetch(ctx, c)
	if err != nil || slices.Contains(allowed, "sha256:"+fetched.SHA256) {
		return err
	}
	long, short := sha512.New(), sha512.New384()
	if err := copyFile(io.MultiWriter(long, short), fetched.Path); err != nil {
		return err
	}
	if slices.Contains(allowed, fmt.Sprintf("sha512:%x", long.Sum(nil))) || slices.Contains(allowed, fmt.Sprintf("sha384:%x", short.Sum(nil))) {
		return nil
	}
	return fault.Failed("%s: %s %w any hash listed for it: its own is sha256:%s", origin, file.Name, fetch.ErrMismatch, fetched.SHA256).
		Fix("if the hashes were made for another platform, make them again for all platforms; otherwise the file has changed, and must not be used until you know why")
}

// checkUnchanged notices an index that serves other bytes under a name that the last lock pinned.
func checkUnchanged(p *pick) error {
	for _, earlier := range p.project.previous {
		if earlier.File == p.wheel.Name && earlier.URL != "" && p.wheel.URL != "" && earlier.SHA256 != p.wheel.fetched.SHA256 {
			return fault.Failed("%s %w the lock, which has sha256:%s", p.wheel.Name, fetch.ErrMismatch, earlier.SHA256).
				Fix("find out why the file changed; 'ferry-bundle lock --upgrade %s' accepts it", p.project.name)
		}
	}
	return nil
}

// checkSuits judges the wheels that uv could not: one that was built here, and one with a bare linux
// tag, which says nothing of the glibc that it was linked against.
func (c *catalog) checkSuits(ctx context.Context, p *pick) error {
	remedy := "build it on a machine like the hosts, or in a manylinux container, and name its folder in python.wheels"
	for _, t := range p.targets {
		if t.fit(p.wheel.Name).score == 0 {
			return fault.Failed("%s was built as %s, which does not suit %s", p.project.name, p.wheel.Name, t).Fix("%s", remedy)
		}
	}
	if !p.wheel.built && !strings.Contains(p.wheel.Name, "-linux_") {
		return nil
	}
	found, err := c.client.CensusOf(ctx, p.wheel.fetched, p.wheel.Name, content.FormatWheel)
	for _, t := range p.targets {
		for _, binary := range found.Binaries {
			if binary.Arch == t.Arch && binary.Glibc > t.Glibc {
				return fault.Failed("%s: %s needs glibc 2.%d, and target.glibc is 2.%d", p.wheel.Name, binary.Path, binary.Glibc, t.Glibc).Fix("%s", remedy)
			}
		}
	}
	return err
}
