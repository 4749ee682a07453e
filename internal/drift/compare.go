// Package drift compares installed files with a reference copy on the same host, and mends them from it.
package drift

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Kind is how a file has drifted.
type Kind string

// The kinds of drift.
const (
	Changed Kind = "changed"
	Missing Kind = "missing"
	Added   Kind = "added"
)

// Finding is a file, folder or link that is not as it should be.
type Finding struct {
	Path   string `json:"path"`
	Kind   Kind   `json:"kind"`
	Detail string `json:"detail,omitempty"`
	// AccessOnly says that only the mode, the owner or the like differ.
	AccessOnly bool `json:"-"`

	// reference is the path's counterpart, and base a folder that mending must not leave.
	reference, base string
	// exposed is set in their place by Exposed.
	exposed fs.FileInfo
}

// Compare lists how installed, a file or a whole folder, differs from reference. Either may be absent.
// It follows no link, and a folder comes before what it holds.
func Compare(ctx context.Context, reference, installed string) ([]Finding, error) {
	c := comparison{base: filepath.Dir(installed)}
	err := c.visit(ctx, reference, installed, true, true)
	return c.findings, err
}

type comparison struct {
	base     string
	findings []Finding
}

// visit looks at a side only if its parent is a real folder.
func (c *comparison) visit(ctx context.Context, reference, installed string, inReference, inInstalled bool) error {
	want, wantErr := readEntry(reference, inReference)
	have, haveErr := readEntry(installed, inInstalled)
	if err := errors.Join(wantErr, haveErr, ctx.Err()); err != nil || want == nil && have == nil {
		return err
	}
	finding := Finding{Path: installed, reference: reference, base: c.base}
	switch {
	case want == nil:
		finding.Kind = Added
	case have == nil:
		finding.Kind = Missing
	default:
		content, err := have.contentAgainst(want)
		if err != nil {
			return err
		}
		if details := append(content, have.accessAgainst(want)...); len(details) > 0 {
			finding.Kind, finding.Detail, finding.AccessOnly = Changed, strings.Join(details, "; "), content == nil
		}
	}
	if finding.Kind != "" {
		c.findings = append(c.findings, finding)
	}

	wanted, wantErr := want.children()
	present, haveErr := have.children()
	if err := errors.Join(wantErr, haveErr); err != nil {
		return err
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(wanted, present...)))) {
		if err := c.visit(ctx, reference+"/"+name, installed+"/"+name, want.isFolder(), have.isFolder()); err != nil {
			return err
		}
	}
	return nil
}

// Digest returns the SHA-256 of a regular file.
func Digest(path string) (string, error) {
	file, err := openRegular(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// openRegular is not led astray by a link, nor held up by a pipe.
func openRegular(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, errors.Join(&fs.PathError{Op: "read", Path: path, Err: fs.ErrInvalid}, err, file.Close())
	}
	return file, nil
}
