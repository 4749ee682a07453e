// Package node is the model of one host that the planner and the helper share:
// what it is like, what it should hold, and what it remembers.
package node

// Prefix is the folder that holds Ferry's software and state. It is the same on every host.
type Prefix string

// Store holds the trees, which never change once they have their name.
func (p Prefix) Store() string { return string(p) + "/store" }

// Tree is the path of one tree.
func (p Prefix) Tree(name string) string { return p.Store() + "/" + name }

// Current links to the release that new logins and submissions use.
func (p Prefix) Current() string { return string(p) + "/current" }

// Bin holds the current release's commands.
func (p Prefix) Bin() string { return p.Current() + "/bin" }

// ListFolder is the part of a release that daemons read from whichever is current, and not from their
// own trees, so that a change of hosts or users restarts none.
const ListFolder = "conf/cluster"

// Lists is the current release's ListFolder.
func (p Prefix) Lists() string { return p.Current() + "/" + ListFolder }

// Blobs holds the bundle's files that this host needs, named by digest.
func (p Prefix) Blobs() string { return string(p) + "/blobs" }

// Bundles holds the signed metadata and the Release of each installed bundle, named by its root.
func (p Prefix) Bundles() string { return string(p) + "/bundles" }

// Installer is the host's copy of ferry-install.
func (p Prefix) Installer() string { return string(p) + "/ferry-install" }

// State links to the host's State, in the current release.
func (p Prefix) State() string { return string(p) + "/state.json" }

// Secret is the path of the cluster's Spark secret.
func (p Prefix) Secret() string { return string(p) + "/secret" }

// DigestSecret is the path of the key for digests over secret settings.
func (p Prefix) DigestSecret() string { return string(p) + "/digest-secret" }

// Run holds the lock, and the process ids of daemons that run without systemd.
func (p Prefix) Run() string { return string(p) + "/run" }

// Temp stands in for /tmp, where a noexec mount would stop the JVM's native libraries.
func (p Prefix) Temp() string { return string(p) + "/tmp" }

// The files that Ferry writes outside its own folders.
const (
	UnitDir     = "/etc/systemd/system"
	CommandDir  = "/usr/bin"
	ProfilePath = "/etc/profile.d/ferry.sh"
)

// UnitName is the systemd unit of a service.
func UnitName(service string) string { return "ferry-" + service + ".service" }
