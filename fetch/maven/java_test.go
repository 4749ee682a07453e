package maven

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"ferry/fetch/fetchtest"
	"ferry/internal/content"
	"ferry/test/harness"
)

func TestTemurinIsBorrowedWhenTheBundledJDKCannotRunHere(t *testing.T) {
	harness.NeedLinuxAMD64(t) // the stand-in JDK is laid out for Linux on x86_64
	adoptium, publisher, d := fetchtest.NewSite(t), fetchtest.NewPublisher(t), newDesk(t)
	t.Setenv("JAVA_HOME", "")
	client, m, err := d.open(fmt.Sprintf("target.arch = 'aarch64'\n[jdk]\nversion = 11\nmirror = %q\nfingerprint = %q", adoptium.URL, publisher.Fingerprint))
	if err != nil {
		t.Fatal(err)
	}
	find := func() (string, error) {
		return javaHome(t.Context(), client, Request{Manifest: m, JDK: &content.Component{Version: "11.0.25"}}, t.TempDir())
	}
	if home, err := find(); err == nil {
		t.Errorf("found %q with no Java anywhere", home)
	}
	t.Setenv("JAVA_HOME", "/own")
	if home, err := find(); home != "/own" {
		t.Errorf("got %q, %v", home, err)
	}
	adoptium.PutTemurin(publisher, "11", "jdk-11.0.26+4", "x64", fetchtest.Tarball(t, map[string]string{"jdk/bin/java": "borrowed"}))
	home, err := find()
	if program, _ := os.ReadFile(filepath.Join(home, "bin", "java")); err != nil || string(program) != "borrowed" {
		t.Errorf("got %q in %s, %v", program, home, err)
	}
}
