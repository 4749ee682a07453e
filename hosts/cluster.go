// Package hosts reads cluster.toml: which machines form the cluster and how to reach them.
package hosts

import (
	"maps"
	"net/netip"
	"slices"

	"ferry/hosts/transport"
	"ferry/internal/content"
	"ferry/internal/node"
)

// The schedulers that can run jobs.
const (
	Standalone = "standalone"
	YARN       = "yarn"
)

const (
	ownFirewall         = "ferry"
	siteFirewall        = "site"
	defaultKeepReleases = 3
)

var (
	schedulers = []string{Standalone, YARN}
	firewalls  = []string{ownFirewall, siteFirewall}
)

// Cluster is a checked cluster.toml, with ranges expanded and defaults filled in.
type Cluster struct {
	Name string
	// Local marks the one-machine cluster of --local.
	Local bool
	// Root says that Ferry works as root, and so creates accounts, units and a firewall table.
	Root bool
	// SiteFirewall states that the site's own rules cover Ferry's ports.
	SiteFirewall bool
	// Allow admits networks to all ports, and AllowUI to Spark's pages alone.
	Allow, AllowUI []netip.Prefix
	// Relay lets hosts pass software on to each other.
	Relay     bool
	Scheduler string
	Prefix    node.Prefix
	LogDir    string
	Accounts  node.Accounts
	Trust     Trust
	Ports     Ports
	Hosts     []*Host
	// Removed names the hosts that the file still lists, but that have left the cluster.
	Removed []string
	Catalog Catalog
	Users   []node.User
	Folders []node.HDFSFolder
	Smoke   []SmokeJob
	// Batch is how many workers restart at once, or 0 for as many as HDFS's copies allow.
	Batch int
	// KeepReleases counts the current one too.
	KeepReleases int
	// Conflicts reports the overrides that no bundle permits, and HadoopConflicts those that a bundle with Hadoop does not.
	// They prevent a plan, but not a command that only operates the installed cluster.
	Conflicts, HadoopConflicts error
}

// Trust says whose signatures a bundle needs.
type Trust struct {
	Signers   string `toml:"signers" doc:"The allowed_signers file. --trust replaces it."`
	Revoked   string `toml:"revoked" doc:"A list of revoked keys. --revoked replaces it."`
	Threshold int    `toml:"threshold" jsonschema:"minimum=0" doc:"How many people must have signed. Default: 1."`
}

// Host is one machine.
type Host struct {
	Name string
	// Address is the IPv4 address, or a name for it, at which other hosts reach this one.
	Address string
	SSH     transport.Endpoint
	Roles   []string
	// DataRoots are Ferry's own folders, one on each data disk.
	DataRoots []string
	// Cores and Memory, in bytes, are zero where they are to be measured.
	Cores  int
	Memory int64
	// Config holds the overrides of the cluster, the host's roles and the host, the later winning.
	Config Overrides

	hasAddress bool
}

// Has reports whether the host has a role.
func (h *Host) Has(role string) bool { return slices.Contains(h.Roles, role) }

// Described reports whether cluster.toml says enough for the host's configs to be written unseen.
func (h *Host) Described() bool { return h.hasAddress && h.Cores > 0 && h.Memory > 0 }

// Without returns a copy of the cluster that lacks some hosts. A nil drop drops none.
func (c *Cluster) Without(drop func(*Host) bool) *Cluster {
	rest := *c
	if drop != nil {
		rest.Hosts = slices.DeleteFunc(slices.Clone(c.Hosts), drop)
	}
	return &rest
}

// Removing returns a copy of the cluster that some hosts have left.
func (c *Cluster) Removing(names ...string) *Cluster {
	rest := c.Without(func(h *Host) bool { return slices.Contains(names, h.Name) })
	rest.Removed = slices.Sorted(slices.Values(slices.Concat(c.Removed, names)))
	return rest
}

// WithRole returns the hosts that have a role, in the file's order.
func (c *Cluster) WithRole(role string) []*Host {
	return c.Without(func(h *Host) bool { return !h.Has(role) }).Hosts
}

// Local returns a cluster that has every role on this machine's loopback address, under prefix.
func Local(prefix string) (*Cluster, error) {
	if err := checkPath(prefix); err != nil {
		return nil, err.Fix("choose another folder with --prefix")
	}
	return &Cluster{
		Name: "local", Local: true, Scheduler: Standalone, Catalog: defaultCatalog, KeepReleases: defaultKeepReleases,
		Prefix: node.Prefix(prefix), LogDir: prefix + "/logs", Ports: maps.Clone(defaultPorts),
		Hosts: []*Host{{Name: "localhost", Address: "127.0.0.1", Roles: content.Roles, DataRoots: []string{prefix + "/data"}}},
	}, nil
}
