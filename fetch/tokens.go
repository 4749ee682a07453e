package fetch

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"ferry/internal/redact"
)

// Some registries take a token as a folder of their address. In all that is shown or stored, a stand-in such as
// HIDDEN-PYTHON-TOKEN-1a2b-3c4d has its place, and only the transport puts the token back. The first number marks
// the token's place in its registry's path, so that another builder's token fits. The second is 16 bits of
// the token's digest, which tell apart two that have the same place and are of no help in guessing either.

// Registry is a kind of registry.
type Registry string

// The kinds of registry whose addresses may hold tokens.
const (
	PythonIndex     Registry = "PYTHON"
	MavenRepository Registry = "MAVEN"
	Mirror          Registry = "MIRROR"
)

var (
	standIn = regexp.MustCompile(`^HIDDEN-([A-Z]+)-TOKEN-([0-9a-f]{4})-([0-9a-f]{4})$`)

	errNoToken = errors.New("the lock leaves out the token in this address, and no setting here has one")
)

type token struct {
	registry              Registry
	origin, secret, place string
}

func mark(text string) string { return fmt.Sprintf("%.2x", sha256.Sum256([]byte(text))) }

func (t token) standIn() string {
	return fmt.Sprintf("HIDDEN-%s-TOKEN-%s-%s", t.registry, t.place, mark(t.secret))
}

// likeness ranks a token against a stand-in's marks: the same token counts for more than the same place.
func (t token) likeness(place, digest string) (rank int) {
	if mark(t.secret) == digest {
		rank += 2
	}
	if t.place == place {
		rank++
	}
	return rank
}

// AdoptRegistry is Adopt for the address of a registry. It also remembers and hides the tokens in its path.
func (c *Client) AdoptRegistry(registry Registry, address string) string {
	return c.hideTokens(address, func(parsed *url.URL, folder string) string {
		if !redact.LooksLikeToken(folder) {
			return folder
		}
		before, _, _ := strings.Cut(parsed.Path, folder)
		bare := redact.WithoutTokens(strings.TrimSuffix(parsed.Path, "/"))
		found := token{registry, origin(parsed), folder, mark(fmt.Sprint(bare, strings.Count(before, "/")))}
		if !slices.Contains(c.credentials.tokens, found) {
			c.credentials.tokens = append(c.credentials.tokens, found)
		}
		return found.standIn()
	})
}

// AdoptFile is Adopt for the address of a file in a registry. It also hides the tokens that AdoptRegistry found on that host.
func (c *Client) AdoptFile(registry Registry, address string) string {
	return c.hideTokens(address, func(parsed *url.URL, folder string) string {
		for _, known := range c.credentials.tokens {
			if known.registry == registry && known.secret == folder && known.origin == origin(parsed) {
				return known.standIn()
			}
		}
		return folder
	})
}

// ConcealGiven is Conceal for an address that the manifest gives in full. It also keeps back each folder that may
// be a token, which is safe because every build has the manifest to take it from.
func (c *Client) ConcealGiven(address, sha256 string) string {
	return c.hideTokens(c.Conceal(address, sha256), func(parsed *url.URL, folder string) string {
		if redact.LooksLikeToken(folder) && folder != path.Base(parsed.Path) {
			return "HIDDEN-TOKEN"
		}
		return folder
	})
}

// hideTokens calls hide with the credentials locked.
func (c *Client) hideTokens(address string, hide func(parsed *url.URL, folder string) string) string {
	address = c.Adopt(address)
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	c.credentials.mu.Lock()
	defer c.credentials.mu.Unlock()
	if hidden := replaceFolders(parsed, func(folder string) string { return hide(parsed, folder) }); hidden != parsed {
		return hidden.String()
	}
	return address
}

// withTokens gives a token only to its own scheme, host and port.
func (c *credentials) withTokens(address *url.URL) (real *url.URL, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	real = replaceFolders(address, func(folder string) string {
		wanted := standIn.FindStringSubmatch(folder)
		if wanted == nil {
			return folder
		}
		best, likeness := "", 0
		for _, known := range c.tokens {
			if alike := known.likeness(wanted[2], wanted[3]); alike > likeness && string(known.registry) == wanted[1] && known.origin == origin(address) {
				best, likeness = known.secret, alike
			}
		}
		if best == "" {
			err = errNoToken
		}
		return best
	})
	return real, err
}

// replaceFolders returns a copy of the address, or the address itself if no part of its path changes.
func replaceFolders(address *url.URL, replace func(folder string) string) *url.URL {
	folders := strings.Split(address.EscapedPath(), "/")
	for i, escaped := range folders {
		folder, _ := url.PathUnescape(escaped) // EscapedPath is valid
		if other := replace(folder); other != folder {
			folders[i] = url.PathEscape(other)
		}
	}
	replaced := *address
	if replaced.RawPath = strings.Join(folders, "/"); replaced.RawPath == address.EscapedPath() {
		return address
	}
	replaced.Path, _ = url.PathUnescape(replaced.RawPath)
	return &replaced
}
