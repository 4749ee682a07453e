//go:build matrix

package maven_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestMatrixScalaCheckFollowsEachSourceOfProperties(t *testing.T) {
	for name, test := range map[string]struct{ file, text, variable string }{
		"MAVEN_ARGS": {variable: "MAVEN_ARGS=-Pother"},
		"~/.m2/settings.xml": {file: "home/.m2/settings.xml", text: formatElement("settings", formatElement("profiles",
			formatProfile("user", "<activation><jdk>[1.8,)</jdk></activation><properties><scala>2.12</scala></properties>")))},
	} {
		t.Run(name, func(t *testing.T) {
			f := newScalaFixture(t, "2.13", "2.12")
			if test.file != "" {
				f.writeFile(test.file, test.text)
			} else {
				f.additionalVariables = []string{test.variable}
			}
			f.runBundle("lock").Expect(0, name+" sets profiles or properties")
			f.compareWithMaven("source/job")
			f.additionalVariables = nil
			f.writeFile("home/.m2/settings.xml", "<settings/>")
			f.runBundle("lock", "--locked").Expect(2, name)
		})
	}
}

func TestMatrixProfilesAreActivatedForEachArchitecture(t *testing.T) {
	f := newProjectFixture(t, "target.arch = ['x86_64', 'aarch64']\n"+projectManifest)
	var profiles []string
	for _, arch := range []string{"amd64", "aarch64", "ppc64le"} {
		f.publishLibrary(arch, arch+":1")
		profiles = append(profiles, formatProfile(arch, "<activation><os><arch>"+arch+"</arch></os></activation>",
			formatDependencies(arch+":1"), formatElement("repositories", f.formatRepository(arch))))
	}
	f.writeFile("source/job/pom.xml", formatModule("job", compileStep, formatElement("profiles", profiles...)))
	f.runBundle("lock").OK()
	if locked := f.listLockedLibraries(); len(locked) != 4 || locked["amd64-1.jar"] == "" || locked["aarch64-1.jar"] == "" {
		t.Errorf("expected the POM and jar of two architectures, got %v", locked)
	}
}

func TestMatrixRangesStayPinnedAndProjectsBuildInOrder(t *testing.T) {
	f := newProjectFixture(t, "[maven]\nprojects = ['base', 'job']\n")
	publishVersions := func(artifact, packaging string, versions ...string) {
		for _, version := range versions {
			f.publishLibrary("second", artifact+":"+version, formatElement("packaging", packaging))
		}
		f.writeFile("repositories/second/library/"+artifact+"/maven-metadata.xml",
			"<metadata><versioning><versions><version>"+strings.Join(versions, "</version><version>")+"</version></versions></versioning></metadata>")
	}
	writeBase := func(parentRange string) {
		f.writeFile("base/pom.xml", formatModule("base", formatElement("parent", formatKey("parent:"+parentRange)), formatElement("repositories",
			f.formatRepository("first"), f.formatRepository("second"), "<repository><id>files</id><url>file://${basedir}/files</url></repository>")))
	}
	publishVersions("ranged", "jar", "1")
	publishVersions("parent", "pom", "1", "2")
	f.publishLibrary("../job/files", "vendored:1")
	writeBase("[1,2)")
	f.writeFile("job/pom.xml", formatModule("job", "<parent><groupId>example</groupId><artifactId>base</artifactId><version>1</version></parent>",
		compileStep, formatDependencies("ranged:[1,)", "vendored:1")))
	f.runBundle("lock").OK()
	f.compareWithMaven("base", "job")

	publishVersions("ranged", "jar", "1", "2")
	writeBase("[2,3)")
	f.runBundle("lock").OK()
	if locked := f.listLockedLibraries(); locked["ranged-1.jar"] == "" || locked["ranged-2.jar"] != "" || locked["parent-2.pom"] == "" {
		t.Errorf("expected ranged 1 and parent 2, got %v", locked)
	}
	f.runBundle("lock", "--locked").OK()
}

func TestMatrixFailureShowsNoPasswordAndContactsNoTransitiveRepository(t *testing.T) {
	f := newProjectFixture(t, projectManifest)
	f.publishLibrary(privateRepository, "direct:1", formatDependencies("missing:1"), formatElement("repositories", f.formatRepository(rejectingRepository)))
	address := strings.Replace(f.serverURL, "//", "//builder:"+privatePassword+"@", 1) + "/" + privateRepository
	f.writeFile("source/job/pom.xml", formatModule("job", compileStep, formatDependencies("direct:1"),
		fmt.Sprintf("<repositories><repository><id>private</id><url>%s</url></repository></repositories>", address)))
	if result := f.runBundle("lock").Expect(1, "library:missing"); strings.Contains(result.Stderr, privatePassword) {
		t.Errorf("the password shows in %s", result)
	}
}
