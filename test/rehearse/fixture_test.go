package rehearse_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"ferry/internal/archive/archivetest"
	"ferry/internal/content"
	"ferry/test/harness"
)

var thisArch, otherArch = func() (string, string) {
	if runtime.GOARCH == "arm64" {
		return content.ArchARM, content.ArchX86
	}
	return content.ArchX86, content.ArchARM
}()

// fixture makes bundles by hand, with the real installer, so that they can have faults that no build gives them.
type fixture struct {
	*archivetest.Site
	t       *testing.T
	release content.Release
	// temp is the TMPDIR of the rehearsal, and env the rest of its environment.
	temp string
	env  []string
}

func newFixture(t *testing.T) *fixture {
	harness.NeedUserNamespaces(t)
	f := &fixture{Site: archivetest.New(t), t: t}
	f.temp = f.Path("temp with space")
	f.must(os.Mkdir(f.temp, 0o700))
	installer := f.Artifact(content.KindInstaller, "ferry-install-linux-"+runtime.GOARCH, f.read(harness.Binary(t, "ferry-install-linux-"+runtime.GOARCH)))
	installer.Arch = thisArch
	f.release = archivetest.Release(installer)
	f.release.Target.Arch = []string{thisArch}
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) read(path string) []byte {
	f.t.Helper()
	data, err := os.ReadFile(path)
	f.must(err)
	return data
}

func (f *fixture) component(kind content.Kind) *content.Component {
	if f.release.Find(kind) == nil {
		f.release.Components = append(f.release.Components, content.Component{Kind: kind, Name: string(kind)})
	}
	return f.release.Find(kind)
}

func (f *fixture) addFile(kind content.Kind, path string, data []byte) {
	a := f.Artifact(kind, path, data)
	a.Place = &content.Placement{Format: content.FormatCopy, To: path}
	c := f.component(kind)
	c.Artifacts = append(c.Artifacts, a)
}

// addWheel adds a requested wheel for this machine's own Python.
func (f *fixture) addWheel(name string, files map[string]string, requires ...string) {
	python := f.component(content.KindPython)
	version := exec.Command(harness.NeedTool(f.t, "/usr/bin/python3"), "-c", "import platform; print(platform.python_version())")
	python.Source, python.Version = content.SourceSystem, strings.TrimSpace(harness.Run(f.t, version).OK().Stdout)

	info := strings.ReplaceAll(name, "-", "_") + "-1.0.dist-info/"
	files[info+"WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
	files[info+"METADATA"] = "Metadata-Version: 2.1\nName: " + name + "\nVersion: 1.0\n"
	for _, requirement := range requires {
		files[info+"METADATA"] += "Requires-Dist: " + requirement + "\n"
	}
	record := info + "RECORD,,\n"
	for path, text := range files {
		sum := sha256.Sum256([]byte(text))
		record += fmt.Sprintf("%s,sha256=%s,%d\n", path, base64.RawURLEncoding.EncodeToString(sum[:]), len(text))
	}
	files[info+"RECORD"] = record

	a := f.Artifact(content.KindWheel, name, f.zip(files))
	a.File, a.Place = strings.ReplaceAll(name, "-", "_")+"-1.0-py3-none-any.whl", &content.Placement{Format: content.FormatWheel}
	wheels := f.component(content.KindWheel)
	wheels.Artifacts, wheels.Requested = append(wheels.Artifacts, a), append(wheels.Requested, name)
}

// addJar adds org.example:NAME:1.0 to the Maven repository.
func (f *fixture) addJar(name string, dependencies ...string) {
	const coordinate = "<groupId>org.example</groupId><artifactId>%s</artifactId><version>1.0</version>"
	pom := "<project><modelVersion>4.0.0</modelVersion>" + fmt.Sprintf(coordinate, name) + "<dependencies>"
	for _, dependency := range dependencies {
		pom += "<dependency>" + fmt.Sprintf(coordinate, dependency) + "</dependency>"
	}
	stem := fmt.Sprintf("org/example/%[1]s/1.0/%[1]s-1.0", name)
	f.addFile(content.KindMaven, stem+".pom", []byte(pom+"</dependencies></project>"))
	f.addFile(content.KindMaven, stem+".jar", f.zip(map[string]string{name + ".txt": name}))
}

func (f *fixture) zip(files map[string]string) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for path, text := range files {
		member, err := archive.Create(path)
		f.must(err)
		_, _ = member.Write([]byte(text))
	}
	f.must(archive.Close())
	return data.Bytes()
}

func (f *fixture) build() string { return f.Build("sample.tar", f.release) }

// command prepares a rehearsal by someone who is not root, even if the test is.
func (f *fixture) command(bundle string, args ...string) *exec.Cmd {
	program := f.Path("ferry-bundle")
	f.must(os.WriteFile(program, f.read(harness.Binary(f.t, "ferry-bundle")), 0o755))
	args = append([]string{program, "rehearse", bundle, "--trust", f.Policy.Signers}, args...)
	if os.Geteuid() == 0 {
		const nobody = 65534
		f.must(os.Chmod(filepath.Dir(f.Dir), 0o755))
		f.must(filepath.WalkDir(f.Dir, func(path string, _ fs.DirEntry, _ error) error { return os.Lchown(path, nobody, nobody) }))
		args = append([]string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"}, args...)
	}
	cmd := exec.CommandContext(f.t.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Env = f.Dir, append([]string{"HOME=" + f.Dir, "TMPDIR=" + f.temp}, f.env...)
	return cmd
}

// rehearse also checks that nothing is left behind.
func (f *fixture) rehearse(bundle string, args ...string) harness.Result {
	f.t.Helper()
	result := harness.Run(f.t, f.command(bundle, args...))
	f.expectClean()
	return result
}

func (f *fixture) expectClean() {
	f.t.Helper()
	if left, _ := os.ReadDir(f.temp); len(left) > 0 {
		f.t.Errorf("%s is left", left[0].Name())
	}
	if running := sandboxed(f.temp); len(running) > 0 {
		f.t.Errorf("still running: %v", running)
	}
}

// sandboxed lists the processes that have a folder under temp mounted.
func sandboxed(temp string) (running []string) {
	tables, _ := filepath.Glob("/proc/[0-9]*/mountinfo")
	for _, table := range tables {
		if text, _ := os.ReadFile(table); bytes.Contains(text, []byte(filepath.Base(filepath.Dir(filepath.Dir(temp))))) {
			running = append(running, filepath.Dir(table))
		}
	}
	return running
}
