package conda

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ferry/fetch"
	"ferry/internal/content"
	"ferry/internal/tomlfile"
	"ferry/internal/unpack"
	"ferry/manifest"
	"ferry/test/harness"
)

func resolve(t *testing.T, kind content.Kind, version string, previous *content.Component, archs ...string) (*fetch.Client, content.Component, error) {
	t.Helper()
	harness.Slow(t)
	harness.NeedTool(t, "micromamba")
	client, err := fetch.NewClient(fetch.Options{})
	if err != nil {
		t.Fatal(err)
	}
	component, err := Resolve(t.Context(), client, fetch.Runtime{
		Section:  manifest.Section{Kind: kind, Runtime: &manifest.Runtime{Version: tomlfile.Text(version)}},
		Target:   content.Target{Arch: archs, Glibc: "2.17"},
		Previous: previous,
	})
	return client, component, err
}

// run unpacks a component and runs one of its programs.
func run(t *testing.T, client *fetch.Client, component content.Component, program string, args ...string) harness.Result {
	harness.NeedLinuxAMD64(t) // the packages are for Linux on x86_64
	dir := t.TempDir()
	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	for _, a := range component.For(content.ArchX86) {
		path, _ := client.Unchecked(a)
		file, err := os.Open(path)
		if err == nil {
			err = errors.Join(unpack.Place(t.Context(), unpack.Folder{Root: root, FinalPath: dir}, a, file), file.Close())
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return harness.Run(t, exec.Command(filepath.Join(dir, component.Home, program), args...))
}

func TestPythonRunsWithoutPip(t *testing.T) {
	client, python, err := resolve(t, content.KindPython, "3.11", nil, content.ArchX86, content.ArchARM)
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range python.Artifacts {
		if slices.Contains([]string{"pip", "setuptools", "wheel"}, a.Name) || !strings.Contains(a.URL, "/noarch/") && !strings.Contains(a.URL, "/"+platforms[a.Arch]+"/") {
			t.Errorf("%s is locked for %s", a.File, a.Arch)
		}
	}
	if len(python.For(content.ArchARM)) == 0 {
		t.Error("nothing is locked for aarch64")
	}
	run(t, client, python, "bin/python3", "-c", "import ssl, sqlite3, lzma, ctypes, sys; print(sys.version)").Expect(0, "3.11.")
}

func TestJavaHome(t *testing.T) {
	for version, home := range map[string]string{"8": "", "17": nestedHome} {
		client, jdk, err := resolve(t, content.KindJDK, version, nil, content.ArchX86)
		if err != nil || jdk.Home != home {
			t.Fatalf("JDK %s has its home in %q: %v", version, jdk.Home, err)
		}
		run(t, client, jdk, "bin/javac", "-version").Expect(0, strings.Replace(jdk.Version, "8.0.", "1.8.0_", 1))
	}
}

func TestPinsHold(t *testing.T) {
	pin := content.Artifact{Name: "python", Version: "3.11.9", Place: &content.Placement{}}
	_, python, err := resolve(t, content.KindPython, "3.11", &content.Component{Artifacts: []content.Artifact{pin}}, content.ArchX86)
	if err != nil || python.Version != pin.Version {
		t.Fatalf("got %s, %v", python.Version, err)
	}
}

func TestUnknownVersionLeavesRoomForAnotherSource(t *testing.T) {
	if _, _, err := resolve(t, content.KindJDK, "99", nil, content.ArchX86); !errors.Is(err, fetch.ErrUnavailable) || !strings.Contains(err.Error(), "openjdk=99") {
		t.Fatalf("got %v", err)
	}
}
