package plan

import "ferry/internal/content"

const nominalName = "nominal"

// NominalRelease stands in for a bundle when hosts are checked, or configs rendered, before there is one.
func NominalRelease() *content.Release {
	component := func(kind content.Kind, version string) content.Component {
		return content.Component{Kind: kind, Version: version, Scala: "2.12", Artifacts: []content.Artifact{{Kind: kind}}}
	}
	return &content.Release{
		Name:   nominalName,
		Target: content.Target{Arch: []string{content.ArchX86, content.ArchARM}, Glibc: "2.17"},
		Components: []content.Component{
			component(content.KindJDK, "17"), component(content.KindSpark, "3.5"),
			component(content.KindHadoop, "3.3"), component(content.KindPython, "3.11"),
		},
	}
}
