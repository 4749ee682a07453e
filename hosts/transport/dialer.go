package transport

import (
	"context"
	"sync"

	"ferry/internal/term"
)

// Dialer connects to hosts, any number at once, and asks for each password or passphrase once.
type Dialer struct {
	ui *term.UI

	mu         sync.Mutex
	identities map[string]func() (*identity, error)
	secrets    map[string]*secret
	jumps      map[string]*sharedJump
	// known has, by the names and sizes of the files, a function that returns their *knownHosts.
	known sync.Map
}

// NewDialer returns a Dialer that puts its questions to ui.
func NewDialer(ui *term.UI) *Dialer {
	return &Dialer{
		ui:         ui,
		identities: map[string]func() (*identity, error){},
		secrets:    map[string]*secret{},
		jumps:      map[string]*sharedJump{},
	}
}

// Dial logs in to a host. The connection outlives ctx. Errors name the address, unless the login is at fault.
func (d *Dialer) Dial(ctx context.Context, endpoint Endpoint) (Conn, error) {
	if endpoint.Key != "" {
		if _, err := d.identity(endpoint.Key); err != nil {
			return nil, err
		}
	}
	s, err := resolve(ctx, endpoint, "")
	if err != nil {
		return nil, err
	}
	c, err := d.connect(ctx, s, 0)
	if err != nil {
		return nil, err
	}
	conn := &remote{client: c, endpoint: endpoint}
	if endpoint.Sudo && s.get("user") != "root" {
		conn.sudo = &sudo{client: c, password: d.secret("sudo password for "+s.get("user"), envSudoPassword)}
	}
	return conn, nil
}

func (d *Dialer) identity(path string) (*identity, error) {
	d.mu.Lock()
	load := d.identities[path]
	if load == nil {
		load = sync.OnceValues(func() (*identity, error) { return loadIdentity(d.ui, path) })
		d.identities[path] = load
	}
	d.mu.Unlock()
	return load()
}

func (d *Dialer) secret(name, variable string) *secret {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.secrets[name] == nil {
		d.secrets[name] = newSecret(d.ui, name, variable)
	}
	return d.secrets[name]
}

// loginPassword is shared by the hosts of a cluster. A jump host has its own.
func (d *Dialer) loginPassword(s *settings) *secret {
	if s.isJump {
		return d.secret("SSH password for "+s.String(), envSSHPassword)
	}
	return d.secret("SSH password for "+s.get("user"), envSSHPassword)
}
