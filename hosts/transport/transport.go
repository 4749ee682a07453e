// Package transport runs bash scripts on a host, over SSH or on this machine, with clean binary
// streams whatever the login shell, its start-up files and sudo do.
package transport

import "context"

// Endpoint says how to reach a host. Empty fields come from ssh_config and the agent.
type Endpoint struct {
	// Host is a name, an address or an alias from ssh_config.
	Host string
	User string
	// Key is the path of a private key, tried before all others.
	Key string
	// KnownHosts is the path of the only file whose host keys are trusted.
	KnownHosts string
	Port       int
	// Sudo runs scripts as root, through sudo unless the login is root already.
	Sudo bool
}

// Conn is one connection to a host. Some servers allow only one Process at a time.
type Conn interface {
	// Bash starts a script, which travels on standard input and so shows in no process list or sudo
	// log. The script is stopped when ctx ends.
	Bash(ctx context.Context, script string) (*Process, error)
	// Endpoint is the one that was dialled.
	Endpoint() Endpoint
	Close() error
}
