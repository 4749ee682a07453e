// Package pages shows Spark's web pages, read-only, through one port. The page at
// http://HOST:PORT/PATH is /HOST:PORT/PATH here, and a YARN application's keeps its /proxy/APPLICATION.
package pages

import (
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"ferry/internal/rest"
)

// Config is pages.json.
type Config struct {
	Cluster string `json:"cluster"`
	Listen  string `json:"listen"`
	// Viewers are the networks that get an answer.
	Viewers   []netip.Prefix `json:"viewers"`
	Scheduler rest.Scheduler `json:"scheduler"`
	Targets   []Target       `json:"targets"`
	// Secret is masked wherever it turns up.
	Secret string `json:"secret"`
}

// Kind is a kind of web server, with its own list of open paths.
type Kind string

// The kinds of Target.
const (
	Master      Kind = "master"
	Worker      Kind = "worker"
	Application Kind = "application"
	History     Kind = "history"
	NodeManager Kind = "nodemanager"
)

// Target is a run of ports on a host of the inventory.
type Target struct {
	Kind    Kind   `json:"kind"`
	Host    string `json:"host"`
	Address string `json:"address"`
	First   int    `json:"first_port"`
	Last    int    `json:"last_port"`
}

// find returns the target that serves HOST:PORT, and the address to dial. YARN on Java 8 calls
// hosts by their names, which are matched against the inventory and never resolved.
func (c *Config) find(hostPort string) (kind Kind, address string, found bool) {
	host, portText, _ := net.SplitHostPort(hostPort)
	port, _ := strconv.Atoi(portText)
	shortName, _, _ := strings.Cut(host, ".")
	i := slices.IndexFunc(c.Targets, func(t Target) bool {
		named := host == t.Address || strings.EqualFold(host, t.Host) || strings.EqualFold(shortName, t.Host)
		return named && t.First <= port && port <= t.Last
	})
	if i < 0 {
		return "", "", false
	}
	return c.Targets[i].Kind, net.JoinHostPort(c.Targets[i].Address, strconv.Itoa(port)), true
}

func (c *Config) admits(remote string) bool {
	client, err := netip.ParseAddrPort(remote)
	return err == nil && slices.ContainsFunc(c.Viewers, func(network netip.Prefix) bool { return network.Contains(client.Addr().Unmap()) })
}
