package report

import (
	"cmp"
	"maps"
	"slices"

	"ferry/internal/archive"
	"ferry/internal/content"
	"ferry/internal/sbom"
)

const noLicense = "Not stated"

// Contents is what a bundle says that it holds.
type Contents struct {
	Name    string         `json:"name"`
	Version string         `json:"version"`
	Root    string         `json:"root"`
	Size    int64          `json:"size"`
	Target  content.Target `json:"target"`
	// Base is set for a delta.
	Base     *archive.Base `json:"base,omitempty"`
	Parts    []Part        `json:"parts"`
	Licenses []License     `json:"licenses"`
	Rows     []Row         `json:"-"`
	// SomeJarsUnlisted is set if the SBOM could not be read in full.
	SomeJarsUnlisted bool `json:"-"`
}

// Part is a component and its share of the bundle.
type Part struct {
	content.Summary
	// Percent is its size against the largest part's.
	Percent float64 `json:"-"`
}

// License lists the packages that declare one licence.
type License struct {
	Name     string   `json:"name"`
	Packages []string `json:"packages"`
}

// Row is an artifact, or a library inside one, in the searchable list.
type Row struct {
	Kind, Name, Version, License, Where, SHA256 string
	// Size is negative for a library inside an artifact.
	Size     int64
	Evidence string
}

func describe(bundle *archive.Bundle, embedded []sbom.Library, complete bool) *Contents {
	release := &bundle.Release
	c := &Contents{
		Name: release.Name, Version: release.Version, Root: bundle.Root, Size: bundle.Size, Target: release.Target,
		Parts: parts(release), SomeJarsUnlisted: !complete,
	}
	if bundle.Delta != nil {
		c.Base = &bundle.Delta.Base
	}
	licenses := licenseIndex{names: map[string]string{}, byPackage: map[string][]string{}}
	for _, component := range release.Components {
		for _, a := range component.Artifacts {
			row := Row{Kind: string(a.Kind), Name: a.Name, Version: a.Version, Where: a.File, SHA256: a.SHA256, Size: a.Size}
			if bundle.Delta.Omits(a.SHA256) {
				row.Where += " (in the base)"
			}
			if sbom.IsSoftware(a) {
				row.License = licenses.add(a.Name, a.License)
			}
			c.Rows = append(c.Rows, row)
		}
	}
	for _, library := range embedded {
		c.Rows = append(c.Rows, Row{
			Kind: "jar", Name: library.Name, Version: library.Version, Where: library.Where(), SHA256: library.SHA256, Size: -1,
			License: licenses.add(library.Name, library.License),
		})
	}
	c.Licenses = licenses.list()
	return c
}

// parts are sorted by size, the largest first.
func parts(release *content.Release) []Part {
	all, largest := []Part{}, int64(1)
	for _, c := range release.Components {
		part := Part{Summary: c.Summary()}
		all, largest = append(all, part), max(largest, part.Size)
	}
	for i := range all {
		all[i].Percent = 100 * float64(all[i].Size) / float64(largest)
	}
	slices.SortStableFunc(all, func(a, b Part) int { return cmp.Compare(b.Size, a.Size) })
	return all
}

type licenseIndex struct {
	names     map[string]string // by what was declared
	byPackage map[string][]string
}

// add returns the licence's usual name.
func (x licenseIndex) add(pkg, declared string) string {
	name, known := x.names[declared]
	if !known {
		name = sbom.LicenseName(declared)
		x.names[declared] = name
	}
	if stated := x.byPackage[pkg]; name == "" || slices.Contains(stated, name) {
		x.byPackage[pkg] = stated
	} else {
		x.byPackage[pkg] = append(stated, name)
	}
	return cmp.Or(name, noLicense)
}

// list puts the commonest first. A package counts as not stated only if none of its files states one.
func (x licenseIndex) list() []License {
	packages := map[string][]string{}
	for _, pkg := range slices.Sorted(maps.Keys(x.byPackage)) {
		stated := x.byPackage[pkg]
		if stated == nil {
			stated = []string{noLicense}
		}
		for _, name := range stated {
			packages[name] = append(packages[name], pkg)
		}
	}
	licenses := []License{}
	for name, under := range packages {
		licenses = append(licenses, License{name, under})
	}
	slices.SortFunc(licenses, func(a, b License) int {
		return cmp.Or(cmp.Compare(len(b.Packages), len(a.Packages)), cmp.Compare(a.Name, b.Name))
	})
	return licenses
}
