// Package content describes what a bundle holds. The lock stores it as TOML, the bundle as JSON,
// and the installer lays out hosts from it without knowing where a file came from.
package content

import (
	"cmp"
	"runtime"
	"slices"
)

// The architectures that a bundle can serve, as uname -m prints them.
const (
	ArchX86 = "x86_64"
	ArchARM = "aarch64"
)

// OwnArch is this machine's architecture, or Go's name for one that no bundle can serve.
var OwnArch = cmp.Or(map[string]string{"amd64": ArchX86, "arm64": ArchARM}[runtime.GOARCH], runtime.GOARCH)

// The roles that a host can have.
const (
	RoleMaster = "master"
	RoleWorker = "worker"
	RoleEdge   = "edge"
)

// Roles lists every role.
var Roles = []string{RoleMaster, RoleWorker, RoleEdge}

// Release is everything in one bundle.
type Release struct {
	Name       string      `json:"name" toml:"name"`
	Version    string      `json:"version" toml:"version"`
	Target     Target      `json:"target" toml:"target"`
	Components []Component `json:"components,omitempty" toml:"component,omitempty"`
}

// Target is the oldest kind of host that the release must run on.
type Target struct {
	Arch  []string `json:"arch" toml:"arch"`
	Glibc string   `json:"glibc" toml:"glibc"`
}

// Find returns the first component of a kind, or nil.
func (r *Release) Find(kind Kind) *Component {
	i := slices.IndexFunc(r.Components, func(c Component) bool { return c.Kind == kind })
	if i < 0 {
		return nil
	}
	return &r.Components[i]
}

// Artifacts returns the artifacts of every component, in order.
func (r *Release) Artifacts() []Artifact {
	var all []Artifact
	for _, c := range r.Components {
		all = append(all, c.Artifacts...)
	}
	return all
}
