package unpack

import (
	"bufio"
	"bytes"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ferry/internal/content"
	"ferry/test/harness"
)

var (
	relocatableInfo = []item{file("info/index.json", "{}"), file("info/paths.json", `{"paths": [
		{"_path": "bin/script", "prefix_placeholder": "/build/placehold", "file_mode": "text"},
		{"_path": "lib/a.so", "prefix_placeholder": "/build/placehold", "file_mode": "binary"},
		{"_path": "untouched"}]}`)}
	relocatableFiles = []item{
		program("bin/script", "#!/build/placehold/bin/perl -w\n/build/placehold/etc"),
		file("lib/a.so", "\x00/build/placehold/a:/build/placehold/b\x00end"),
		file("untouched", "/build/placehold"), file("info/licenses/LICENSE", "terms"),
	}
	relocated = map[string]string{
		"bin/script": "755 #!/opt/demo/bin/perl -w\n/opt/demo/etc",
		"lib/a.so":   "644 \x00/opt/demo/a:/opt/demo/b" + strings.Repeat("\x00", 15) + "end",
		"untouched":  "644 /build/placehold",
	}
)

func TestCondaRelocates(t *testing.T) {
	folder, blob := newFolder(t), condaOf(relocatableInfo, relocatableFiles...)
	check(place(folder, content.FormatConda, blob))
	wantListing(t, folder, relocated)

	folder.FinalPath = "/with space"
	check(place(folder, content.FormatConda, blob))
	if got := listing(folder)["bin/script"]; got != "755 #!/usr/bin/env perl -w\n/with space/etc" {
		t.Errorf("script is %q", got)
	}
	folder.FinalPath = "/longer/than/the/placeholder"
	wantError(t, place(folder, content.FormatConda, blob), "shorter prefix")
}

func TestCondaTarBz2WithMetadataLast(t *testing.T) {
	harness.NeedTool(t, "bzip2")
	compress := exec.CommandContext(t.Context(), "bzip2")
	compress.Stdin = bytes.NewReader(tarOf(append(relocatableFiles, relocatableInfo...)...))
	folder := newFolder(t)
	check(place(folder, content.FormatConda, must(compress.Output())))
	wantListing(t, folder, relocated)
}

func TestCondaNoarchPython(t *testing.T) {
	blob := condaOf([]item{
		file("info/index.json", `{"noarch": "python"}`), file("info/paths.json", "{}"),
		file("info/link.json", `{"noarch": {"entry_points": ["tool = demo.cli:main"]}}`),
	}, file("site-packages/demo/cli.py", "code"), program("python-scripts/other", "text"))
	folder := newFolder(t)
	check(place(folder, content.FormatConda, blob))
	got := listing(folder)
	if got["lib/python3.11/site-packages/demo/cli.py"] != "644 code" || got["bin/other"] != "755 text" ||
		!strings.HasPrefix(got["bin/tool"], "755 #!/opt/demo/bin/python\nimport sys\nfrom demo.cli import main\n") {
		t.Errorf("got %q", got)
	}
	folder.PythonVersion = ""
	wantError(t, place(folder, content.FormatConda, blob), "needs a Python version")
}

// A tiny window makes placeholders and strings straddle its edge.
func TestRelocationAgreesWithWholeFileReplacement(t *testing.T) {
	const placeholder = "/p/p/hold"
	cString := regexp.MustCompile("[^\x00]+")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{placeholder, "/p", "/hold", "\x00", "x"})).Draw(t, "text"), "")
		prefix := rapid.SampledFrom([]string{"/", "/p", "/same/len"}).Draw(t, "prefix")
		want := cString.ReplaceAllStringFunc(text, func(old string) string {
			shorter := strings.ReplaceAll(old, placeholder, prefix)
			return shorter + strings.Repeat("\x00", len(old)-len(shorter))
		})
		var got strings.Builder
		window := bufio.NewReaderSize(strings.NewReader(text), rapid.IntRange(16, 40).Draw(t, "window"))
		check(relocation{placeholder, prefix, true}.apply(&got, window, &newBudget(0).written))
		if got.String() != want {
			t.Fatalf("got %q, want %q", got.String(), want)
		}
	})
}
