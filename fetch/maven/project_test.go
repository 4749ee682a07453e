package maven

import (
	"encoding/base64"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ferry/internal/content"
	"ferry/internal/term"
)

func TestProjectIsNotBuiltBesideASigningKeyOrWithAnotherMaven(t *testing.T) {
	s, d := newSite(t), newDesk(t)
	d.write("pom.xml", tag("project", key("job:1")))
	_ = d.fails(s.asking()+"projects = 'pom.xml'", "run 'ferry-bundle lock' first")
	d.request.MayBuild = true
	s.put("org/apache/maven/apache-maven/"+mavenVersion+"/apache-maven-"+mavenVersion+"-bin.tar.gz", "something else")
	_ = d.fails(s.asking()+"projects = 'pom.xml'", "does not match Apache's release")
}

func TestCopyHasTheParentAndNoBuildOutput(t *testing.T) {
	d := newDesk(t)
	d.write("pom.xml", tag("project", key("parent:1")))
	d.write("job/pom.xml", tag("project", key("job:1"), tag("parent", key("parent:1"))))
	for _, file := range []string{"job/target/old.class", "job/src/target/Kept.scala", "cache/scratch/big"} {
		d.write(file, "")
	}
	paths := []string{filepath.Join(d.dir, "job", "pom.xml"), filepath.Join(d.dir, "pom.xml"), filepath.Join(d.dir, "..", "absent")}
	tree, err := copySources(paths, filepath.Join(d.dir, "cache", "scratch"))
	if err != nil {
		t.Fatal(err)
	}
	var copied []string
	err = fs.WalkDir(os.DirFS(tree.to), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			copied = append(copied, path)
		}
		return err
	})
	if got := strings.Join(copied, " "); err != nil || got != "job/pom.xml job/src/target/Kept.scala pom.xml" {
		t.Errorf("copied %s, %v", got, err)
	}
}

func TestRelayRecordsWhatMavenTakesAndWhatFailed(t *testing.T) {
	s, d := newSite(t), newDesk(t)
	s.publish("a:1")
	s.publish("b:1")
	for _, name := range []string{"a", "b", "c"} {
		s.list(name, "1", "2")
	}
	s.files["t/b/1/b-1.jar"] += " "
	client, m, err := d.open(s.asking("a:1"))
	if err != nil {
		t.Fatal(err)
	}
	previous := &content.Component{Artifacts: metadataFor([]coordinate{{group: "t", artifact: "b", version: "1"}, {group: "t", artifact: "c", version: "1"}})}
	r := &relay{ctx: t.Context(), settings: &settings{}, cargo: newCargo(newStore(client, m, nil, previous), term.Discard())}
	address, stop, err := r.listen()
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	if _, err := r.cargo.store.withSources([]source{{url: s.URL}}).choose(t.Context(), coordinate{group: "t", artifact: "c", version: "[2,)", extension: extJar}); err != nil {
		t.Fatal(err)
	}
	address += base64.RawURLEncoding.EncodeToString([]byte("site\n"+s.URL)) + "/"
	for _, test := range [][2]string{
		{"t/a/1/a-1.jar", "classes of a:1"}, {"t/a/1/a-1-sources.jar", "404"}, {"../t/a/1/a-1.pom", "404"},
		{"t/a/maven-metadata.xml", "<latest>2<"}, {"t/b/maven-metadata.xml", "<latest>1<"}, {"t/c/maven-metadata.xml", "<latest>2<"},
		{"t/b/1/b-1.jar", "502"}, {"t/a/1/a-1.pom", "502"}, // nothing is served after a failure
	} {
		file, want := test[0], test[1]
		response, err := http.Get(address + file)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if got := response.Status + string(body); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
	if err := r.failures(); len(r.cargo.files) != 1 || err == nil || !strings.Contains(err.Error(), "b-1.jar does not match") {
		t.Errorf("recorded %v and %v", r.cargo.files, err)
	}
}
