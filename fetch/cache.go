package fetch

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"ferry/internal/interrupt"
)

const (
	blobsDir   = "sha256"  // complete files, named by their digest
	aliasesDir = "aliases" // for a publisher's SHA-1 or SHA-512, the SHA-256 of the same file
	partialDir = "partial" // transfers under way or broken off, and their locks
	toolsDir   = "tools"
)

// File is a local file with its digest. Callers must not change it.
type File struct {
	Path, SHA256 string
	Size         int64
}

// cache never syncs and never trusts its own content: whatever it returns has just been hashed.
type cache struct{ dir string }

func openCache(dir string) (cache, error) {
	dir, err := filepath.Abs(dir)
	for _, name := range []string{blobsDir, aliasesDir, partialDir, toolsDir} {
		if err == nil {
			err = os.MkdirAll(filepath.Join(dir, name), 0o750)
		}
	}
	return cache{dir}, err
}

func (c cache) blobPath(sha256 string) string {
	return filepath.Join(c.dir, blobsDir, filepath.Base(sha256))
}

func (c cache) aliasPath(digest Digest) string {
	return filepath.Join(c.dir, aliasesDir, digest.Algorithm+"-"+digest.Hex)
}

// find returns the entry for a digest, unless it is missing or damaged.
func (c cache) find(ctx context.Context, digest Digest) (File, bool) {
	if digest.Hex == "" {
		return File{}, false
	}
	name := digest.Hex
	if digest.Algorithm != "sha256" {
		alias, err := os.ReadFile(c.aliasPath(digest))
		if err != nil {
			return File{}, false
		}
		name = string(alias)
	}
	hashes, err := hashFile(ctx, c.blobPath(name), digest)
	if err != nil || !hashes.matches(digest) {
		return File{}, false
	}
	return hashes.file(c.blobPath(name)), true
}

// keep moves a complete, closed file into the cache, over any damaged entry.
func (c cache) keep(path string, hashes *hasher, published Digest) (File, error) {
	file := hashes.file("")
	file.Path = c.blobPath(file.SHA256)
	if err := os.Rename(path, file.Path); err != nil {
		return File{}, err
	}
	if published.Hex == "" || published.Algorithm == "sha256" {
		return file, nil
	}
	return file, os.WriteFile(c.aliasPath(published), []byte(file.SHA256), 0o600)
}

// Add stores a stream in the cache.
func (c *Client) Add(ctx context.Context, r io.Reader) (File, error) {
	temporary, err := os.CreateTemp(filepath.Join(c.cache.dir, partialDir), "add-")
	if err != nil {
		return File{}, err
	}
	defer os.Remove(temporary.Name())
	hashes := newHasher(Digest{})
	_, err = io.Copy(io.MultiWriter(temporary, hashes), interrupt.Reader(ctx, r))
	if err := errors.Join(err, temporary.Close()); err != nil {
		return File{}, err
	}
	// Windows cannot replace an entry that somebody is reading.
	if file, found := c.cache.find(ctx, SHA256(hashes.publishedHex())); found {
		return file, nil
	}
	return c.cache.keep(temporary.Name(), hashes, Digest{})
}

// Evict deletes a download whose content is invalid from the cache. A local file outside the cache is not touched.
func (c *Client) Evict(file File) error {
	if file.Path != c.cache.blobPath(file.SHA256) {
		return nil
	}
	return os.RemoveAll(file.Path)
}

func hashFile(ctx context.Context, path string, published Digest) (*hasher, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	hashes := newHasher(published)
	_, err = io.Copy(hashes, interrupt.Reader(ctx, file))
	return hashes, err
}
