// Package maven_test builds real bundles, and has Maven and Spark's Ivy resolve from what those hold.
package maven_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"ferry/internal/archive"
	"ferry/internal/content"
	"ferry/internal/unpack"
	"ferry/templates"
	"ferry/test/harness"
)

const (
	sparkVersion = "3.5.7"
	jdkSection   = "[jdk]\nversion = '17'\nsource = 'conda-forge'\n"
	sparkSection = "[spark]\nversion = '" + sparkVersion + "'\nsource = 'pypi'\n"
)

// inside is a bundle's components, each unpacked into a folder named after its kind, and the settings that hosts get.
type inside struct {
	dir     string
	release content.Release
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

// newSite returns the folder of a manifest.
func newSite(t *testing.T, manifest string) string {
	t.Helper()
	harness.Slow(t)
	harness.NeedLinuxAMD64(t)
	harness.Binary(t, "ferry-install-linux-arm64")
	dir := t.TempDir()
	write(t, filepath.Join(dir, "bundle.toml"), manifest)
	return dir
}

// carry builds the manifest in a folder, and unpacks the bundle.
func carry(t *testing.T, site string) inside {
	t.Helper()
	harness.Bundle(t, site, "keygen", "--out", "key", "--name", "builder@example.org").OK()
	harness.Bundle(t, site, "build", "--key", "key", "-o", "bundle.tar").OK()
	bundle, err := archive.Open(filepath.Join(site, "bundle.tar"))
	must(t, err)
	defer bundle.Close()
	in := inside{t.TempDir(), bundle.Release}
	for _, component := range in.release.Components {
		dir := in.path(string(component.Kind))
		must(t, os.MkdirAll(dir, 0o700))
		root, err := os.OpenRoot(dir)
		must(t, err)
		for _, a := range component.For(content.ArchX86) {
			place(t, bundle, unpack.Folder{Root: root, FinalPath: dir}, a)
		}
		must(t, root.Close())
	}
	values := templates.Values{Dir: in.dir, MavenRepository: in.path("maven")}
	for _, name := range []string{"ivysettings.xml", "maven-settings.xml"} {
		write(t, in.path(name), templates.File(name, values))
	}
	return in
}

func place(t *testing.T, bundle *archive.Bundle, folder unpack.Folder, a content.Artifact) {
	t.Helper()
	blob, err := bundle.Blob(a.SHA256)
	must(t, err)
	seekable, err := os.CreateTemp("", "blob")
	must(t, err)
	defer os.Remove(seekable.Name())
	defer seekable.Close()
	_, err = io.Copy(seekable, blob)
	must(t, err)
	must(t, unpack.Place(t.Context(), folder, a, seekable))
}

func (in inside) path(names ...string) string {
	return filepath.Join(append([]string{in.dir}, names...)...)
}

// run starts one of the bundle's programs for a user whose home is empty. Every proxy setting of the JVM
// names a closed port on loopback, so that an attempt to go outside fails.
func (in inside) run(t *testing.T, home, program string, args ...string) harness.Result {
	t.Helper()
	command := exec.CommandContext(t.Context(), in.path(program), args...)
	command.Dir = home
	command.Env = []string{
		"PATH=/usr/bin:/bin", "HOME=" + home, "SPARK_HOME=" + in.path("spark"), "JAVA_HOME=" + in.path("jdk", in.release.Find(content.KindJDK).Home),
		"JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -DsocksProxyHost=127.0.0.1 -DsocksProxyPort=1 -Duser.home=" + home,
	}
	return harness.Run(t, command)
}
