// Package fetch downloads files into a cache that is keyed by digest and safe to share.
// Its subpackages turn each kind of source into pinned components.
package fetch

import (
	"cmp"
	"net/http"
	"os"
	"path/filepath"

	"ferry/internal/fault"
	"ferry/internal/term"
)

// parallelDownloads bounds the transfers of one Client.
const parallelDownloads = 12

// Options configures a Client. The zero value is usable.
type Options struct {
	// CacheDir defaults to FERRY_CACHE, then to a folder under os.UserCacheDir.
	CacheDir string
	// BaseDir is the folder that an artifact's Path is relative to.
	BaseDir string
	// Offline makes every request fail with ErrOffline.
	Offline bool
	UI      *term.UI

	route Route
}

// Client is one command's access to the network and the cache. It is safe for concurrent use.
type Client struct {
	options     Options
	cache       cache
	credentials *credentials
	http        *http.Client
	slots       chan struct{}
	bar         *term.Bar
}

// NewClient creates the cache if it is missing.
func NewClient(options Options) (*Client, error) {
	options.UI = cmp.Or(options.UI, term.Discard())
	dir := cmp.Or(options.CacheDir, os.Getenv("FERRY_CACHE"))
	if dir == "" {
		userCache, err := os.UserCacheDir()
		if err != nil {
			return nil, fault.Failed("no folder for downloads: %w", err).Fix("set FERRY_CACHE to a folder")
		}
		dir = filepath.Join(userCache, "ferry")
	}
	cache, err := openCache(dir)
	if err != nil {
		return nil, fault.Failed("cannot use the download cache: %w", err).Fix("set FERRY_CACHE to a folder that you can write")
	}
	credentials, err := loadCredentials()
	if err != nil {
		return nil, err
	}
	return &Client{
		options:     options,
		cache:       cache,
		credentials: credentials,
		http:        newHTTPClient(options, credentials),
		slots:       make(chan struct{}, parallelDownloads),
		bar:         options.UI.Bar("Downloading", 0),
	}, nil
}

// HTTP returns a client that retries, uses the environment's proxy and adds each host's credentials.
func (c *Client) HTTP() *http.Client { return c.http }

// Via returns a Client that sends its requests through another transport, and shares all else.
func (c *Client) Via(transport http.RoundTripper) *Client {
	other := *c
	other.http = &http.Client{Transport: transport, CheckRedirect: checkRedirect}
	return &other
}

// Offline reports whether the network is ruled out, which borrowed tools must be told.
func (c *Client) Offline() bool { return c.options.Offline }

// ToolDir returns the folder where borrowed tools and their own caches are kept.
func (c *Client) ToolDir() string { return filepath.Join(c.cache.dir, toolsDir) }

// Close removes the progress bar.
func (c *Client) Close() { c.bar.Close() }
