package cluster

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"ferry/templates"
	"ferry/test/harness"
)

// TestJavaSources is here because it needs Spark's jars.
func TestJavaSources(t *testing.T) {
	c := shared(t)
	directory := t.TempDir()
	must(t, os.CopyFS(directory, os.DirFS(c.Host("master").Path(c.root(t, "master", "readlink /opt/ferry/current/spark")+"/jars"))))
	compile := func(source, ignoredLint string) {
		harness.Run(t, exec.Command(harness.NeedTool(t, "javac"), "-Xlint:all,-path,-classfile,-options"+ignoredLint, "-Werror", "--release", "8", "-proc:none",
			"-d", directory, "-cp", directory+"/*", filepath.Join(harness.Root(t), "templates", source))).OK()
	}
	compile("files/Catalog.java", ",-rawtypes,-unchecked") // Janino, which compiles it on hosts, has no generics
	compile("classes/FerryShuffleReleaser.java", "")
	compiled, err := os.ReadFile(directory + "/FerryShuffleReleaser.class")
	must(t, err)
	if string(compiled) != templates.ShuffleReleaser {
		t.Error("FerryShuffleReleaser.class differs from its source; run 'go generate ./templates' with JDK 17, and SPARK_HOME set to a Spark 3.5")
	}
}
