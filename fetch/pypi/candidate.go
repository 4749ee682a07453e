package pypi

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"sync"

	"ferry/fetch"
	"ferry/fetch/pypi/index"
	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/manifest/requirement"
)

const maxMetadataSize = 16 << 20

// candidate is one file that could serve a project: a wheel, or source to build one from.
type candidate struct {
	index.File
	project, version string
	// path is set in place of the URL for a local file or folder.
	path string
	// provided marks what Spark brings along, and built a wheel that locking built.
	provided, built bool

	mu       sync.Mutex
	metadata string     // the headers of METADATA, once read
	fetched  fetch.File // once downloaded

	building sync.Mutex
	product  *candidate // the wheel, once built
}

func candidateAt(client *fetch.Client, place requirement.Location) *candidate {
	c := &candidate{File: index.File{Name: place.File()}, path: place.Path}
	if address, err := url.Parse(client.AdoptFile(fetch.PythonIndex, place.URL)); err == nil && place.Path == "" {
		c.File = index.FileAt(address)
	}
	c.project, c.version, _ = requirement.Distribution(c.Name)
	return c
}

func (c *candidate) isWheel() bool { return strings.HasSuffix(c.Name, ".whl") }

// fetch returns the whole file, checked against the index's digest.
func (c *candidate) fetch(ctx context.Context, from *catalog) (fetch.File, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.fetchLocked(ctx, from)
}

func (c *candidate) fetchLocked(ctx context.Context, from *catalog) (file fetch.File, err error) {
	if c.fetched.Path == "" {
		if c.fetched, err = from.client.Pin(ctx, from.origin(c), c.Digest); err != nil {
			_, query, _ := strings.Cut(c.URL, "?")
			return file, fmt.Errorf("%s %s: %w", c.project, c.version, censored{err, query})
		}
	}
	return c.fetched, nil
}

// origin says where a build gets a candidate's bytes.
func (c *catalog) origin(file *candidate) *content.Artifact {
	if file.path != "" {
		return &content.Artifact{Path: c.Manifest.Origin(file.path)}
	}
	return &content.Artifact{URL: file.URL}
}

// headers returns a wheel's metadata by the cheapest way that works. Mirrors get each shortcut wrong in
// some way, so a failed one only leads to the next, and the last is the whole wheel.
func (c *candidate) headers(ctx context.Context, from *catalog) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.metadata != "" {
		return c.metadata, nil
	}
	if c.path == "" && c.fetched.Path == "" {
		var cached bool
		if c.fetched, cached = index.Cached(ctx, from.client, c.Digest); !cached {
			c.metadata = c.peek(ctx, from.client)
		}
	}
	if c.metadata != "" {
		return c.metadata, nil
	}
	file, err := c.fetchLocked(ctx, from)
	if err == nil {
		c.metadata, err = c.readWhole(file)
	}
	return c.metadata, err
}

// knownMetadata returns what headers has read, or "".
func (c *candidate) knownMetadata() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.metadata
}

// peek returns the metadata without downloading the wheel, or "".
func (c *candidate) peek(ctx context.Context, client *fetch.Client) string {
	if c.HasMetadata {
		if text, err := client.Get(ctx, c.URL+".metadata"); err == nil && isCompleteMetadata(string(text)) {
			return withoutBody(string(text))
		}
	}
	remote, err := index.OpenRemote(ctx, client, c.URL)
	if err != nil {
		return ""
	}
	archive, err := zip.NewReader(remote, remote.Size)
	if err != nil {
		return ""
	}
	text, _ := readMetadata(archive)
	return text
}

func (c *candidate) readWhole(file fetch.File) (string, error) {
	archive, err := zip.OpenReader(file.Path)
	var text string
	if err == nil {
		defer archive.Close()
		text, err = readMetadata(&archive.Reader)
	}
	if err != nil {
		return "", fault.Failed("%s is not a sound wheel: %w", c.Name, err).Fix("build or copy it again, or rule it out with %s!=%s", c.project, c.version)
	}
	return text, nil
}

func readMetadata(wheel *zip.Reader) (string, error) {
	for _, member := range wheel.File {
		if dir, name, _ := strings.Cut(member.Name, "/"); name != "METADATA" || !strings.HasSuffix(dir, ".dist-info") {
			continue
		}
		body, err := member.Open()
		if err != nil {
			return "", err
		}
		defer body.Close()
		text, err := io.ReadAll(io.LimitReader(body, maxMetadataSize))
		if err != nil {
			return "", err
		}
		if !parseHeaders(string(text)).hasRequiredFields() {
			return "", errors.New("METADATA has no Name or Version field")
		}
		return withoutBody(string(text)), nil
	}
	return "", errors.New("it has no METADATA")
}
