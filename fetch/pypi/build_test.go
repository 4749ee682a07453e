package pypi

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ferry/fetch/pypi/indextest"
	"ferry/test/harness"
)

// source is a project whose build needs the package "tool", leaves a mark, and yields the given wheel.
func source(product indextest.File, mark string) map[string]string {
	return map[string]string{
		"pyproject.toml": "[project]\nname = 'legacy'\nversion = '1'\n[build-system]\nrequires = ['tool']\nbuild-backend = 'backend'\nbackend-path = ['.']\n",
		"product":        string(product.Body),
		"backend.py": fmt.Sprintf("import shutil, tool\ndef build_wheel(out, *args, **kwargs):\n"+
			"    open(%q, 'w').close()\n    shutil.copy('product', out + '/%[2]s')\n    return '%[2]s'\n", mark, product.Name),
	}
}

func TestSourceIsBuiltOnlyWhenNamed(t *testing.T) {
	harness.Slow(t)
	harness.NeedTool(t, "python3")
	mark := filepath.Join(t.TempDir(), "ran")
	ran := func() bool { return os.Remove(mark) == nil }
	sdist := indextest.Sdist("legacy-1", source(wheel("legacy-1", "lib"), mark))
	s := siteWith(t, sdist, wheel("tool-1"), wheel("lib-1"))
	s.require("legacy").expectFailure("python.build")

	s.section += "build = 'legacy'\n"
	s.require("legacy==1 --hash=" + wheel("other-1").Hash()).expectFailure("does not match any hash")
	s.request.MayBuild = false
	s.require("legacy").expectFailure("run 'ferry-bundle lock' first")
	if ran() {
		t.Fatal("the package's code ran")
	}

	s.request.MayBuild = true
	s.require("legacy==1 --hash="+sdist.Hash()).expect("legacy-1", "lib-1").keepPins()
	if path := s.artifact("legacy").Path; !ran() || path != "built-wheels/legacy-1-py3-none-any.whl" {
		t.Fatalf("the wheel is at %q", path)
	}
	if s.require("legacy==1 --hash="+sdist.Hash(), "tool").expect("legacy-1", "lib-1", "tool-1"); ran() {
		t.Error("a pinned wheel was built again")
	}
	if s.write(s.artifact("legacy").Path, "damaged").require("legacy").expect("legacy-1", "lib-1"); !ran() {
		t.Error("a damaged wheel was not built again")
	}
}

func TestALocalProjectIsBuiltOrLeftOutAloud(t *testing.T) {
	s := siteWith(t, wheel("tool-1"), wheel("legacy-99"), wheel("app-1"))
	harness.NeedTool(t, "python3")
	for name, text := range source(wheel("legacy-1"), filepath.Join(s.dir, "ran")) {
		s.write("project/"+name, text)
	}
	s.require("-e ./project", "app", "legacy").expect("app-1").expectSaid("not its own code")
	s.section += "build = 'legacy'\n"
	s.require("-e ./project", "app").expect("app-1", "legacy-1")
}

func TestABuiltWheelMustSuitTheTarget(t *testing.T) {
	harness.NeedLinuxAMD64(t) // this machine's ls stands in for a library that was compiled here
	harness.Slow(t)
	harness.NeedTool(t, "python3")
	native, err := os.ReadFile("/bin/ls")
	must(t, err)
	product := indextest.WheelWith("legacy-1-cp311-cp311-linux_x86_64", map[string]string{"speedup.so": string(native)})
	s := siteWith(t, indextest.Sdist("legacy-1", source(product, filepath.Join(t.TempDir(), "ran"))), wheel("tool-1"))
	s.section += "build = 'legacy'\n"
	s.target = `arch = "aarch64"`
	s.require("legacy").expectFailure("does not suit Python 3.11.9 on aarch64")
	s.target = `glibc = "2.17"`
	s.require("legacy").expectFailure("speedup.so needs glibc 2.", "target.glibc is 2.17")
	s.target = `glibc = "2.99"`
	s.require("legacy").expect(strings.TrimSuffix(product.Name, ".whl"))
}

func TestAFailedBuildShowsItsOutput(t *testing.T) {
	members := source(wheel("legacy-1"), "")
	members["backend.py"] = "raise SystemExit('pg_config is missing')"
	s := siteWith(t, indextest.Sdist("legacy-1", members), wheel("tool-1"))
	harness.NeedTool(t, "python3")
	s.resolve("packages = 'legacy'\nbuild = 'legacy'").expectFailure("legacy cannot be built", "pg_config is missing")
}
