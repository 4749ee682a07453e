package fetch

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/bgentry/go-netrc/netrc"

	"ferry/internal/fault"
	"ferry/internal/textfile"
)

var unparsedLogin = regexp.MustCompile(`://.*@`)

type login struct{ origin, path, user, password string }

// credentials are looked up for each request, redirects included, so that none follows a redirect.
type credentials struct {
	mu     sync.Mutex
	logins []login
	tokens []token
	netrc  *netrc.Netrc
	// concealed holds, by the SHA-256 of a file, an address that must not be shown.
	concealed sync.Map
	// proxies holds, by origin, what UseProxy was given.
	proxies sync.Map
}

// Authorize sets the login for one registry. It is sent only to that scheme, host and port;
// among several logins there, the one with the longest matching path wins.
func (c *Client) Authorize(baseURL, user, password string) {
	base, err := url.Parse(baseURL)
	if err != nil {
		return // no request can be made to such an address
	}
	c.credentials.mu.Lock()
	defer c.credentials.mu.Unlock()
	c.credentials.logins = append(c.credentials.logins, login{origin(base), base.Path, user, password})
}

// Adopt remembers a login written into an address, and returns the address without it.
// Only that form may be shown or stored.
func (c *Client) Adopt(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return unparsedLogin.ReplaceAllString(address, "://")
	}
	if parsed.User == nil {
		return address
	}
	password, _ := parsed.User.Password()
	c.Authorize(address, parsed.User.Username(), password)
	parsed.User = nil
	return parsed.String()
}

// Conceal is Adopt for the address of one known file. It also keeps back the query, where
// pre-signed addresses have their token; a download of that file still sends it.
func (c *Client) Conceal(address, sha256 string) string {
	address = c.Adopt(address)
	c.credentials.concealed.Store(sha256, address)
	shown, _, _ := strings.Cut(address, "?")
	return shown
}

// reveal returns the address to ask for a request's file.
func (c *credentials) reveal(request Request) string {
	if address, found := c.concealed.Load(request.Digest.Hex); found {
		return address.(string)
	}
	return request.URL
}

func (c *credentials) lookup(address *url.URL) (best login, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	bestLength := -1
	for _, l := range c.logins {
		length := 0
		if strings.HasPrefix(address.Path, l.path) {
			length = len(l.path)
		}
		if l.origin == origin(address) && length > bestLength {
			best, bestLength = l, length
		}
	}
	if bestLength >= 0 {
		return best, true
	}
	// The "default" entry is passed over: it would go to every host that a redirect names.
	if machine := c.netrc.FindMachine(strings.ToLower(address.Hostname())); machine != nil && !machine.IsDefault() {
		return login{user: machine.Login, password: machine.Password}, true
	}
	return login{}, false
}

func origin(address *url.URL) string {
	port := cmp.Or(address.Port(), map[string]string{"http": "80", "https": "443"}[address.Scheme])
	return address.Scheme + "://" + strings.ToLower(address.Hostname()) + ":" + port
}

// loadCredentials reads the first of $NETRC, ~/.netrc and ~/_netrc that exists.
func loadCredentials() (*credentials, error) {
	paths := []string{os.Getenv("NETRC")}
	if home, err := os.UserHomeDir(); err == nil {
		paths = append(paths, filepath.Join(home, ".netrc"), filepath.Join(home, "_netrc"))
	}
	for _, path := range paths {
		text, err := textfile.Read(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		parsed, err := netrc.Parse(bytes.NewReader(text))
		if err != nil {
			return nil, fault.Input("%s cannot be read as a .netrc file", path).Fix("write each entry as: machine HOST login USER password SECRET")
		}
		return &credentials{netrc: parsed}, nil
	}
	return &credentials{netrc: &netrc.Netrc{}}, nil
}
