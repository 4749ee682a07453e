package node

import "time"

// Questions name the things that a host should look up along with its usual facts.
type Questions struct {
	Accounts Accounts
	// Users must be in the users' group on this host.
	Users []string
	// Names are host names to resolve. LocalNames are resolved only if the host's own /etc/hosts has them.
	Names, LocalNames []string
	// Folders are described whether or not they exist.
	Folders []string
	// Directories are checked for Facts.ForeignPaths.
	Directories []ManagedDirectory
	// Libraries are sonames to look for.
	Libraries []string
	// Python is the major.minor version of a system interpreter to look for.
	Python string
}

// Facts describe a host. Gathering them changes nothing.
type Facts struct {
	Hostname string
	Arch     string
	// Glibc is empty on a host with another C library.
	Glibc      string
	Cores      int
	Memory     int64
	Swap       int64
	Swappiness int
	// OpenFiles is the hard limit that a daemon without systemd can reach.
	OpenFiles uint64
	Systemd   bool
	// User is the helper's own account.
	User string
	// ClockSkew is how far the host is ahead of the machine that asks.
	ClockSkew time.Duration

	Addresses []string
	Resolved  map[string][]string
	// ReverseNames maps the host's own addresses to their names.
	ReverseNames map[string][]string
	Listening    []int

	MissingLibraries []string
	// Python is the path of the interpreter asked for, if the host has it.
	Python string
	// MissingAccounts lists the accounts and groups that are yet to be made.
	MissingAccounts []string
	// MissingUsers lists those of Questions.Users that have yet to join the users' group, and were not found.
	MissingUsers []string
	// CanonicalNames maps those that were found under another spelling to that spelling.
	CanonicalNames map[string]string
	// DirectoryProblem says why a directory service may have the names that were not found. It is empty if none can.
	DirectoryProblem string
	// Users are the members of the users' group.
	Users []string
	// Taken lists the Commands that cannot be put into CommandDir.
	Taken   []string
	Folders map[string]FolderFacts
	// ForeignPaths lists the existing files and directories that a plan may name, and that Ferry did not create.
	ForeignPaths []string

	Installed
}

// Installed is what Ferry has put on a host.
type Installed struct {
	// OwnsPrefix says that Ferry has used the prefix. If it has not, ForeignEntries lists what the prefix contains.
	OwnsPrefix     bool
	ForeignEntries []string
	// State is nil before the first apply.
	State  *State
	Secret string
	// DigestSecret is empty on a host that has not been activated since Ferry began to store one.
	DigestSecret string
	// Current is the tree that Prefix.Current links to.
	Current string
	Trees   map[string]bool
	Blobs   map[string]bool
	// Bundles has the roots of the bundles whose metadata the host holds.
	Bundles     map[string]bool
	SystemFiles map[string]string
	// Running maps each live service to the tree that it was started from.
	Running map[string]string
	// FirewallUp says that Ferry's nftables table is in the kernel.
	FirewallUp bool
	// SmokePassed is the digest of the cluster on which the smoke tests last passed.
	SmokePassed string
	// ListsRead is the State.Lists that the running daemons know.
	ListsRead string
	// Unfinished describes a change of bundle that began and has not ended.
	Unfinished string
}

// Outdated stands in for the tree of a daemon that may have loaded a file which has since been mended.
const Outdated = "outdated"

// HasOtherPrefix reports whether the host's units are those of a cluster under another prefix.
func (i Installed) HasOtherPrefix() bool {
	return i.State == nil && len(i.SystemFiles) > 0 && len(i.Trees) == 0
}

// FolderFacts describe a folder and the file system that holds it, or would.
type FolderFacts struct {
	Exists bool
	Empty  bool
	// ClusterID is that of the HDFS data in the folder.
	ClusterID string
	// Version is the text of that data's VERSION file.
	Version string
	// Husk says that a format or a copy of the namespace began here, and left no image, edits or blocks.
	Husk bool
	// RollbackImage says that a NameNode can undo an upgrade.
	RollbackImage bool
	// Mount is the mount point, and Unmounted a deeper one that /etc/fstab lists but that is not mounted.
	Mount, Unmounted string
	NoExec, ReadOnly bool
	// Closed names a folder on the way that other accounts may not enter.
	Closed string
	// Reserved is what only root may fill, and is in neither of the others.
	Used, Free, Reserved int64
	// FreeInodes is negative on a file system that does not count them.
	FreeInodes int64
}
