package fetch

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"ferry/internal/content"
	"ferry/internal/fault"
)

// Artifact returns an artifact's bytes by its Path, Text or URL, checked against its SHA256 if it has one.
// An artifact with none of the three, such as one made by Add, must be in the cache.
func (c *Client) Artifact(ctx context.Context, a content.Artifact) (File, error) {
	return c.obtain(ctx, a, SHA256(a.SHA256))
}

// Pin fetches an artifact, checks it against the publisher's digest if there is one, and fills in its
// SHA256 and Size. It takes any login, and any token of a mirror, out of the URL.
func (c *Client) Pin(ctx context.Context, a *content.Artifact, published Digest) (File, error) {
	a.URL = c.AdoptFile(Mirror, a.URL)
	file, err := c.obtain(ctx, *a, published)
	if err == nil {
		a.SHA256, a.Size = file.SHA256, file.Size
	}
	return file, err
}

// Unchecked returns where an artifact's bytes are, if a file of the right size is there already.
// It saves a pass for callers that check the digest as they read.
func (c *Client) Unchecked(a content.Artifact) (path string, found bool) {
	path = c.cache.blobPath(a.SHA256)
	if a.Path != "" {
		path = c.localPath(a)
	}
	info, err := os.Stat(path)
	return path, err == nil && info.Size() == a.Size
}

func (c *Client) obtain(ctx context.Context, a content.Artifact, want Digest) (File, error) {
	switch {
	case a.Path != "":
		return checkedFile(ctx, c.localPath(a), want)
	case a.Text != "":
		file, err := c.Add(ctx, strings.NewReader(a.Text))
		if err != nil {
			return File{}, err
		}
		return checkedFile(ctx, file.Path, want)
	case a.URL != "":
		return c.Download(ctx, Request{URL: a.URL, Digest: want, Size: a.Size})
	}
	if file, found := c.cache.find(ctx, want); found {
		return file, nil
	}
	return File{}, fault.Failed("%s was made while locking, and the download cache no longer holds it", a.File).
		Fix("run 'ferry-bundle lock --upgrade %s' to make it again", a.Name)
}

func (c *Client) localPath(a content.Artifact) string {
	path := filepath.FromSlash(a.Path)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.options.BaseDir, path)
}

func checkedFile(ctx context.Context, path string, want Digest) (File, error) {
	want, err := want.normalized()
	if err != nil {
		return File{}, fault.Input("%s: %w", path, err)
	}
	hashes, err := hashFile(ctx, path, want)
	if err != nil {
		return File{}, fault.Input("%w", err).Fix("put the file back, or correct its path in the manifest")
	}
	if !hashes.matches(want) {
		return File{}, fault.Input("%s %w its checksum: expected %s, got %s", path, ErrMismatch, want, hashes.publishedHex()).
			Fix("put the right file back; if the change is meant, update any sha256 in the manifest and run 'ferry-bundle lock'")
	}
	return hashes.file(path), nil
}
