package fetch

import (
	"strings"

	"github.com/package-url/packageurl-go"

	"ferry/internal/content"
	"ferry/manifest"
)

// Runtime asks a source for a JDK, Spark, Hadoop or Python.
type Runtime struct {
	manifest.Section
	Target content.Target
	// Previous, if not nil, came from the same source and still suits the section. Its versions must not move.
	Previous *content.Component
}

// Wanted returns the version to look for on one architecture, which is exact if one is pinned.
func (r Runtime) Wanted(arch string) string {
	if r.Previous == nil {
		return string(r.Version)
	}
	if placed := r.Previous.For(arch); len(placed) > 0 {
		return placed[0].Version
	}
	return r.Previous.Version
}

// Component returns a component that has the runtime's kind and one requested package.
func (r Runtime) Component(name, version string, artifacts []content.Artifact) content.Component {
	return content.Component{Kind: r.Kind, Name: name, Version: version, Requested: []string{name}, Artifacts: artifacts}
}

// Mirrors returns the section's mirrors, with no login, token or slash at the end, or else the defaults.
func (c *Client) Mirrors(r Runtime, defaults ...string) []string {
	if len(r.Mirror) == 0 {
		return defaults
	}
	var mirrors []string
	for _, mirror := range r.Mirror {
		mirrors = append(mirrors, strings.TrimRight(c.AdoptRegistry(Mirror, mirror), "/"))
	}
	return mirrors
}

// Tarball returns the artifact of a runtime's .tar.gz that has one folder at its top.
func (r Runtime) Tarball(name, version, arch, address string) content.Artifact {
	return content.Artifact{
		Kind: r.Kind, Name: name, Version: version, Arch: arch, File: manifest.FileName("", address), URL: address,
		PURL:  packageurl.NewPackageURL(packageurl.TypeGeneric, "", name, version, nil, "").ToString(),
		Place: &content.Placement{Format: content.FormatTarGz, Strip: 1},
	}
}
