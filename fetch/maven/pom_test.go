package maven

import (
	"strings"
	"testing"

	"ferry/internal/content"
)

func TestParentsAndNestedBOMsAreCarried(t *testing.T) {
	s := newSite(t)
	s.publish("root:1", packagingPOM, tag("licenses", tag("license", tag("name", "MIT"))+tag("license", tag("url", "https://example.org/terms"))))
	s.publish("parent:1", packagingPOM, tag("parent", key("root:1")), manages(imports("outer:1")))
	s.publish("outer:1", packagingPOM, manages(imports("inner:1")))
	s.publish("inner:1", packagingPOM, tag("parent", key("bomparent:1")), manages(on("lib:${project.version}")))
	s.publish("bomparent:1", packagingPOM)
	s.publish("group:1", packagingPOM, needs(on("app-extra:1")))
	s.publish("app:1", tag("parent", key("parent:1")), tag("packaging", "${kind}"), needs(on("lib:"), on("group:1", tag("type", "pom")), on("${project.artifactId}-extra:1")))
	s.publish("lib:1")
	s.publish("app-extra:1")

	repository := newDesk(t).lock(s.asking("app:1"))
	wantFiles(t, repository, "jar", "app-extra-1 app-1 lib-1")
	wantFiles(t, repository, "pom", "app-extra-1 app-1 bomparent-1 group-1 inner-1 lib-1 outer-1 parent-1 root-1")
	app := fileOf(t, repository, "t/app/1/app-1.jar")
	if requires := strings.Join(app.Requires, " "); app.PURL != "pkg:maven/t/app@1" || app.License != "MIT" || !strings.Contains(requires, "t:lib t:outer t:parent") {
		t.Errorf("described as %q, %q, requiring %q", app.PURL, app.License, requires)
	}
}

func TestProfilesFollowTheTarget(t *testing.T) {
	profile := func(condition, body string) string { return tag("profile", tag("activation", condition), body) }
	native := func(classifier string) string { return needs(on("native:1", tag("classifier", classifier))) }
	s := newSite(t)
	s.publish("app:1", tag("profiles",
		profile(tag("os", tag("family", "mac")), native("osx")),
		profile(tag("os", tag("name", "Linux"), tag("arch", "amd64")), native("linux-x86_64")),
		profile(tag("os", tag("arch", "aarch64")), native("${os.detected.classifier}")),
		profile(tag("jdk", "[9,)"), needs(on("modern:1"))),
		profile(tag("jdk", "1.8"), needs(on("legacy:1"))),
		profile(tag("activeByDefault", "true"), needs(on("ivyonly:1")))))
	for _, name := range []string{"native:1", "modern:1", "legacy:1", "ivyonly:1"} {
		s.publish(name)
	}
	for _, classifier := range []string{"osx", "linux-x86_64", "linux-aarch_64"} {
		s.put("t/native/1/native-1-"+classifier+".jar", classifier)
	}
	d := newDesk(t)
	wantFiles(t, d.lock(s.asking("app:1")+"[target]\narch = 'aarch64'"), "jar", "app-1 ivyonly-1 modern-1 native-1-linux-aarch_64")
	d.request.JDK = &content.Component{Version: "8.0.472"}
	wantFiles(t, d.lock(s.asking("app:1")+"[target]\narch = ['x86_64', 'aarch64']"), "jar", "app-1 ivyonly-1 legacy-1 native-1-linux-aarch_64 native-1-linux-x86_64")
}

func TestClassifiedPackageGetsAFolderOfJars(t *testing.T) {
	s := newSite(t)
	s.publish("native:1", needs(on("common:1")))
	s.publish("common:1")
	s.put("t/native/1/native-1-linux.jar", "native code")
	for _, form := range []string{"native:1:linux", "native:1:jar:linux", "native:jar:linux:1"} {
		repository := newDesk(t).lock(s.asking(form))
		wantFiles(t, repository, "jar", "common-1 native-1-linux")
		fileOf(t, repository, "jars/native-linux/t_common-1.jar")
		if got, want := fileOf(t, repository, "jars/native-linux/t_native-1-linux.jar"), fileOf(t, repository, "t/native/1/native-1-linux.jar"); got.SHA256 != want.SHA256 {
			t.Errorf("%s: the copy has other bytes", form)
		}
	}
}

func TestEveryFileHasItsChecksumAndOnlyHeldVersionsAreListed(t *testing.T) {
	s := newSite(t)
	s.publish("app:1", needs(on("c:2"), on("b-maven-plugin:1")))
	s.publish("b-maven-plugin:1", needs(on("c:1")))
	s.publish("c:1")
	s.publish("c:2")
	repository := newDesk(t).lock(s.asking("app:1"))
	for _, a := range repository.Artifacts {
		if strings.HasSuffix(a.File, ".sha1") {
			continue
		}
		if got, want := fileOf(t, repository, a.File+".sha1").Text, sha1OfText(s.files[a.File]+a.Text); got != want {
			t.Errorf("%s has the checksum %s, want %s", a.File, got, want)
		}
		if isEvidence := fileOf(t, repository, a.File+".sha1").Evidence != nil; isEvidence != (a.URL != "") {
			t.Errorf("%s: only a downloaded file's checksum is the publisher's evidence", a.File)
		}
	}
	if listing := fileOf(t, repository, "t/c/maven-metadata.xml").Text; !strings.Contains(listing, "<versions><version>2</version></versions>") {
		t.Errorf("a range could pick a version without a jar: %s", listing)
	}
	if listing := fileOf(t, repository, "t/maven-metadata.xml").Text; !strings.Contains(listing, "<prefix>b</prefix>") {
		t.Errorf("the plugin has no prefix: %s", listing)
	}
}
