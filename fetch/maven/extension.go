package maven

import (
	"archive/zip"
	"context"
	"embed"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"ferry/internal/fault"
)

// extensionSources is a Maven core extension. Unlike maven-help-plugin it needs no download,
// and it sees the requests that Maven makes before it has a model.
//
//go:embed extension/*.java
var extensionSources embed.FS

// installExtension compiles the extension into lib/ext of the temporary Maven installation.
// From maven.ext.class.path it would load too late for the downloads of .mvn/extensions.xml.
func (w workshop) installExtension(ctx context.Context) error {
	compiler, err := exec.LookPath(filepath.Join(w.javaHome, "bin", "javac"))
	if w.javaHome == "" || err != nil {
		if compiler, err = exec.LookPath("javac"); err != nil {
			return fault.Failed("maven.projects requires a JDK, and javac is neither in the Java installation nor on PATH").
				Fix("set JAVA_HOME to a JDK, or add a [jdk] section")
		}
	}
	library, classes := filepath.Join(w.dir, "maven", "lib"), filepath.Join(w.dir, "classes")
	index := filepath.Join(classes, "META-INF", "sisu", "javax.inject.Named")
	names, err := fs.Glob(extensionSources, "extension/*.java")
	if err := errors.Join(err, os.CopyFS(w.dir, extensionSources), os.MkdirAll(filepath.Dir(index), 0o700)); err != nil {
		return err
	}
	arguments := []string{"-J-XX:TieredStopAtLevel=1", "-nowarn", "-proc:none", "-source", "8", "-target", "8", "-classpath", filepath.Join(library, "*"), "-d", classes}
	command := exec.CommandContext(ctx, compiler, append(arguments, names...)...)
	command.Dir = w.dir
	if output, err := command.CombinedOutput(); err != nil {
		return fault.Failed("%s cannot compile Ferry's Maven extension: %w\n%s", compiler, err, errorLines(string(output))).
			Fix("set JAVA_HOME to JDK 8 or later, or add a [jdk] section")
	}
	var components string
	for _, name := range names {
		components += "ferry." + strings.TrimSuffix(path.Base(name), ".java") + "\n"
	}
	if err := os.WriteFile(index, []byte(components), 0o600); err != nil {
		return err
	}
	jar, err := os.Create(filepath.Join(library, "ext", "ferry.jar"))
	if err != nil {
		return err
	}
	archive := zip.NewWriter(jar)
	return errors.Join(archive.AddFS(os.DirFS(classes)), archive.Close(), jar.Close())
}
