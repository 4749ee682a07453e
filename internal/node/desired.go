package node

import (
	"io/fs"
	"net/netip"

	"ferry/internal/content"
)

// Desired is everything that one host should hold.
type Desired struct {
	State   State
	Folders []Folder
	Trees   []Tree
	// SystemFiles maps the paths of units and the login profile to their text.
	SystemFiles map[string]string
}

// Folder is a folder that a daemon or a user writes to.
type Folder struct {
	Path string
	// Owner is an account, or empty for the helper's own identity.
	Owner string
	Mode  fs.FileMode
}

// Tree is a folder in the store. Its name ends in a digest of all that it holds.
type Tree struct {
	Name      string
	Artifacts []content.Artifact
	Files     []File
	// Links maps paths in the tree to their targets.
	Links map[string]string
	// Python is set on trees that hold Python code.
	Python *Python
}

// File is a generated file in a tree.
type File struct {
	Path string
	Text string
	Mode fs.FileMode
	// Group, if set, owns the file.
	Group string
	// HasSecretOverride marks a Text that may enter the tree's name only through a keyed digest.
	HasSecretOverride bool `json:"-"`
}

// Python says how a tree's modules are laid out and compiled.
type Python struct {
	// Version is major.minor.
	Version string
	// Interpreter is an absolute path.
	Interpreter string
}

// PortRange is a run of TCP ports, both ends included.
type PortRange struct {
	First int `json:"first"`
	Last  int `json:"last"`
}

// FirewallRules admit only some networks to some ports.
type FirewallRules struct {
	Ports   []PortRange    `json:"ports"`
	Allowed []netip.Prefix `json:"allowed"`
	// Viewers may reach ViewerPort too.
	Viewers    []netip.Prefix `json:"viewers,omitempty"`
	ViewerPort int            `json:"viewer_port,omitempty"`
	// Behind are workers that may send nothing to SchedulerPort.
	Behind        []netip.Prefix `json:"behind,omitempty"`
	SchedulerPort int            `json:"scheduler_port,omitempty"`
	// Accounts are the service accounts. Every port on which one of them listens is closed like Ports.
	Accounts []string `json:"accounts,omitzero"`
}
