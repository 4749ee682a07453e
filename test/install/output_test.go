package install

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ferry/test/harness"
)

func TestReportAndSupportReplaceOnlyTheirOwnKind(t *testing.T) {
	dir := t.TempDir()
	install := onLocalCluster(t, dir)
	bundle, trust := bundleWith(t, "note")
	write(t, dir+"/2.tar", read(t, bundle))
	install("apply", bundle, "--trust", trust, "--report", "2.tar").Expect(2, "would replace 2.tar, which is not a Ferry acceptance report")
	if _, err := os.Stat(dir + "/ferry"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the refused apply created the prefix: %v", err)
	}
	for range 2 {
		install("apply", bundle, "--trust", trust, "--report", "accepted.html").OK()
		install("support", "-o", "support.tar.gz").OK()
	}
	harness.Install(t, dir, "report", bundle, "--trust", trust, "-o", "audit.html").OK()
	for _, arguments := range [][]string{
		{"apply", "--trust", trust, "--report", "2.tar"}, {"apply", "--trust", trust, "--report", "audit.html"},
		{"apply", "--trust", trust, "--report", "support.tar.gz"}, {"support", "-o", "2.tar"}, {"support", "-o", "accepted.html"},
	} {
		path := arguments[len(arguments)-1]
		before := read(t, dir, path)
		install(arguments...).Expect(2, "would replace "+path)
		if read(t, dir, path) != before {
			t.Errorf("%v changed the file", arguments)
		}
	}
}

func TestRenderReplacesOnlyRenderedFiles(t *testing.T) {
	dir := t.TempDir()
	site := read(t, harness.Root(t), "examples/reference-site/cluster.toml")
	render := func(text string) harness.Result {
		write(t, dir+"/cluster.toml", text)
		return harness.Install(t, dir, "render", "--out", "out")
	}
	render(site).OK()
	changed := strings.ReplaceAll(strings.ReplaceAll(site, "192.0.2.", "198.51.100."), "256GiB", "128GiB")
	const defaultsPath = "out/master1/conf/spark/spark-defaults.conf"
	defaults := read(t, dir, defaultsPath)
	for _, path := range []string{"out/edge01/conf/hadoop/core-site.xml", "out/edge01/conf/spark/workers", "out/edge01/bin/hdfs", "out/master2/conf/cluster/groups"} {
		original := read(t, dir, path)
		write(t, filepath.Join(dir, path), "Notes, by the site.\n")
		render(changed).Expect(2, "would replace "+path)
		if read(t, dir, path) != "Notes, by the site.\n" || read(t, dir, defaultsPath) != defaults {
			t.Errorf("the refusal of %s changed a file", path)
		}
		write(t, filepath.Join(dir, path), original)
	}
	render(changed).OK()
	// Earlier releases wrote no index.
	if err := os.Remove(dir + "/out/.ferry-render"); err != nil {
		t.Fatal(err)
	}
	render(site).OK()
	if read(t, dir, defaultsPath) != defaults {
		t.Error("the previous render was not replaced")
	}
}
