package archivetest

import "ferry/internal/content"

// BuildPlaceholderStack signs a bundle whose JDK, Spark and Hadoop are one small file each.
// apply --no-start installs it with the real accounts, directories and units.
func (s *Site) BuildPlaceholderStack() string {
	s.t.Helper()
	release := content.Release{Name: "sample", Version: "1", Target: content.Target{Arch: []string{content.ArchX86, content.ArchARM}, Glibc: "2.17"}}
	for _, component := range []content.Component{
		{Kind: content.KindJDK, Version: "17"}, {Kind: content.KindSpark, Version: "3.5.7", Scala: "2.12"}, {Kind: content.KindHadoop, Version: "3.3.6"},
	} {
		component.Name = string(component.Kind)
		artifact := s.Artifact(component.Kind, component.Name, []byte(component.Name))
		artifact.Place = &content.Placement{Format: content.FormatCopy, To: "README"}
		component.Artifacts = []content.Artifact{artifact}
		release.Components = append(release.Components, component)
	}
	return s.Build("stack.tar", release)
}
