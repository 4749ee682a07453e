package maven

import (
	"strings"
	"testing"
)

func TestLocalRepositoryIsCleanedAndCompleted(t *testing.T) {
	s := newSite(t)
	s.publish("parent:1", packagingPOM)
	s.publish("lib:1")
	d := newDesk(t)
	for file, text := range map[string]string{
		"t/own/1/own-1.pom":              tag("project", key("own:1"), tag("parent", key("parent:1")), needs(on("lib:1"))),
		"t/own/1/own-1.jar":              buildJar("classes"),
		"t/own/1/_remote.repositories":   "own-1.jar>corp=",
		"t/own/maven-metadata-local.xml": "<metadata/>",
		"t/lib/1/lib-1.pom":              s.files["t/lib/1/lib-1.pom"],
		"t/lib/1/lib-1.jar.lastUpdated":  "failed",
	} {
		d.write(".m2/repository/"+file, text)
	}
	const local = "local = '~/.m2/repository'"
	repository := d.lock(s.asking() + local)
	wantFiles(t, repository, "pom", "lib-1 own-1 parent-1")
	wantFiles(t, repository, "jar", "own-1")
	for _, a := range repository.Artifacts {
		if strings.Contains(a.File, "_remote") || strings.Contains(a.File, "lastUpdated") || strings.Contains(a.File, "-local") {
			t.Errorf("%s is carried", a.File)
		}
	}
	if own := fileOf(t, repository, "t/own/1/own-1.jar"); own.Path != ".m2/repository/t/own/1/own-1.jar" {
		t.Errorf("its origin is %q", own.Path)
	}
	wantFiles(t, d.lock(s.asking("own:1")+local), "jar", "lib-1 own-1")

	d.write(".m2/repository/t/own/1/own-1.jar.sha1", sha1OfText("other classes"))
	_ = d.fails(s.asking()+local, "own-1.jar does not match")
	_ = d.fails(s.asking()+"local = '~/.m2'", `write "~/.m2/repository"`)
	_ = d.fails(s.asking()+"local = '~/.m2/repository/t/own/1'", "holds no Maven artifact")
}

func TestLockGoesStaleWithModulesAndLocalFiles(t *testing.T) {
	d := newDesk(t)
	d.write("pom.xml", tag("project", key("parent:1")))
	d.write("job/pom.xml", tag("project", key("job:1"), tag("parent", key("parent:1")), tag("modules", tag("module", "core"))))
	d.write("job/core/pom.xml", tag("project", key("core:1")))
	d.write("local/t/a/1/a-1.jar", "classes")
	digest := func() string {
		_, m, err := d.open("[maven]\nprojects = 'job'\nlocal = 'local'")
		if err != nil {
			t.Fatal(err)
		}
		inputs, err := m.Inputs()
		if err != nil {
			t.Fatal(err)
		}
		return inputs["maven"]
	}
	for file, matters := range map[string]bool{"pom.xml": true, ".mvn/maven.config": true, "job/core/pom.xml": true, "local/t/a/1/a-1.pom": true, "local/t/a/1/_remote.repositories": false} {
		before := digest()
		d.write(file, tag("project", key("parent:1"), "<!-- changed -->"))
		if changed := digest() != before; changed != matters {
			t.Errorf("%s: stale is %v", file, changed)
		}
	}
}
