package unpack

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ferry/internal/content"
	"ferry/test/harness"
)

var fullWheel = wheelOf(
	file("demo/__init__.py", "class App:\n    @staticmethod\n    def run():\n        import sys; print(sys.prefix)\n"),
	file("demo/a,b.txt", ""),
	file("demo-1.0.data/scripts/legacy", "#!pythonw -E\r\nimport demo; demo.App.run()\n"),
	file("demo-1.0.data/platlib/native.py", "n"),
	file("demo-1.0.data/headers/demo.h", "h"),
	file("demo-1.0.data/data/share/demo.txt", "d"),
	file("demo-1.0.dist-info/entry_points.txt",
		"[console_scripts]\r\nDemo-Tool = demo:App.run [extra]\r\n# comment\n[gui_scripts]\nwindow=demo : App.run\n[plugins]\nother = demo\n"),
	file("demo-1.0.dist-info/RECORD", "\"demo/a,b.txt\",sha256=47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU,0\r\n"),
)

func TestWheelLayout(t *testing.T) {
	folder := newFolder(t)
	check(place(folder, content.FormatWheel, fullWheel))
	got := listing(folder)
	for name, start := range map[string]string{
		"bin/legacy":                             "755 #!/opt/demo/bin/python -E\nimport demo",
		"bin/Demo-Tool":                          "755 #!/opt/demo/bin/python\n",
		"bin/window":                             "755 #!/opt/demo/bin/python\n",
		"include/site/python3.11/demo/demo.h":    "644 h",
		"share/demo.txt":                         "644 d",
		"lib/python3.11/site-packages/native.py": "644 n",
		"lib/python3.11/site-packages/demo-1.0.dist-info/INSTALLER": "644 ferry\n",
	} {
		if !strings.HasPrefix(got[name], start) {
			t.Errorf("%s is %q, want it to start %q", name, got[name], start)
		}
	}
	if len(got) != 13 {
		t.Errorf("got %d files: %q", len(got), got)
	}
}

func TestRefusedWheels(t *testing.T) {
	entryPoint := func(line string) []byte {
		return wheelOf(file("demo-1.0.dist-info/entry_points.txt", "[console_scripts]\n"+line))
	}
	for want, blob := range map[string][]byte{
		"Wheel-Version 1":     zipOf(file("a-1.dist-info/WHEEL", "Wheel-Version: 2.0")),
		"it has both":         wheelOf(file("other-1.dist-info/WHEEL", "")),
		"none of purelib":     wheelOf(file("demo-1.0.data/etc/a", "")),
		`"../tool" escapes`:   entryPoint("../tool = demo:main"),
		"not module:function": entryPoint("tool = demo:main; import os"),
	} {
		wantError(t, place(newFolder(t), content.FormatWheel, blob), want)
	}
}

func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	text, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, text)
	}
	return strings.TrimSpace(string(text))
}

const checkRecord = `
import base64, hashlib, importlib.metadata
files = [f for f in importlib.metadata.files("demo") if f.name != "RECORD"]
print(sum(base64.urlsafe_b64encode(hashlib.sha256(f.read_binary()).digest()).decode().rstrip("=") == f.hash.value
          and len(f.read_binary()) == f.size for f in files))
`

func TestPythonRunsTheWheelAndPipRemovesIt(t *testing.T) {
	harness.Slow(t)
	if exec.Command(harness.NeedTool(t, "python3"), "-m", "pip", "--version").Run() != nil {
		harness.Lacking(t, "pip for python3 (see .ci/packages.txt)")
	}
	for _, name := range []string{"plain", `it's a "$path"`, strings.Repeat("long", 40)} {
		venv := filepath.Join(t.TempDir(), name)
		output(t, "python3", "-m", "venv", "--without-pip", venv)
		python := filepath.Join(venv, "bin/python")
		folder := folderAt(t, venv)
		folder.FinalPath, folder.PythonVersion = venv, strings.TrimPrefix(output(t, python, "-V"), "Python ")
		before := listing(folder)
		check(place(folder, content.FormatWheel, fullWheel))

		for _, script := range []string{"legacy", "Demo-Tool", "window"} {
			if got := output(t, filepath.Join(venv, "bin", script)); got != venv {
				t.Errorf("%s ran in %q", script, got)
			}
		}
		if got := output(t, python, "-c", checkRecord); got != "12" {
			t.Errorf("%s of 12 digests in RECORD are right", got)
		}
		output(t, "python3", "-m", "pip", "--python", python, "uninstall", "--yes", "demo")
		wantListing(t, folder, before)
	}
}
