package drift

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"ferry/internal/node"
	"ferry/test/harness"
)

type fataler interface{ Fatal(...any) }

func must(t fataler, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

// twins makes a reference and an installed tree under top.
func twins(t fataler, top string, files fstest.MapFS) (reference, installed string) {
	must(t, errors.Join(os.CopyFS(top+"/reference", files), os.CopyFS(top+"/installed", files)))
	return top + "/reference", top + "/installed"
}

var sample = fstest.MapFS{
	"bin/run":    {Data: []byte("run"), Mode: 0o755},
	"lib/a.jar":  {Data: []byte("aaaa")},
	"lib/deep/b": {Data: []byte("b")},
	"lib64":      {Data: []byte("lib"), Mode: fs.ModeSymlink},
}

func lines(findings []Finding, top string) (described []string) {
	for _, f := range findings {
		described = append(described, strings.TrimSpace(string(f.Kind)+" "+strings.TrimPrefix(f.Path, top+"/")+" "+f.Detail))
	}
	return described
}

func expect(t *testing.T, findings []Finding, top string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, lines(findings, top)); diff != "" {
		t.Error(diff)
	}
}

func TestEachDifferenceIsNamedKeptAndMended(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	top := t.TempDir()
	reference, installed := twins(t, top, sample)
	t.Chdir(installed)
	must(t, errors.Join(os.WriteFile("lib/a.jar", []byte("aaab"), 0), os.Chmod("bin/run", 0o755|fs.ModeSetuid), os.RemoveAll("lib/deep"),
		os.Remove("lib64"), os.Symlink("/", "lib64"), os.WriteFile("bin/extra", []byte("mine"), 0o555), syscall.Mkfifo("pipe", 0o600)))
	findings, err := Compare(t.Context(), reference, installed)
	must(t, err)
	expect(t, findings, installed, "added bin/extra", "changed bin/run mode 4755, not 0755", "changed lib/a.jar content",
		"missing lib/deep", "missing lib/deep/b", "changed lib64 a link to /, not a link to lib", "added pipe")

	job, err := os.Open("lib/a.jar")
	must(t, err)
	defer job.Close()
	copies, err := Keep(findings, top+"/kept")
	must(t, errors.Join(err, Mend(findings)))
	if seen, _ := io.ReadAll(job); string(seen) != "aaab" {
		t.Errorf("an open file changed to %q", seen)
	}
	kept := top + "/kept" + installed
	if want := []string{kept + "/bin/extra", kept + "/lib/a.jar", kept + "/lib64"}; !slices.Equal(copies, want) {
		t.Fatalf("kept %q", copies)
	}
	text, _ := os.ReadFile(copies[0])
	if info, err := os.Stat(copies[0]); err != nil || info.Mode() != 0o400 || string(text) != "mine" {
		t.Errorf("the copy is %q: %v, %v", text, info, err)
	}
}

func TestMendingUndoesAnyDamageAndTouchesNothingElse(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		top, err := os.MkdirTemp(t.TempDir(), "")
		must(r, err)
		reference, installed := twins(r, top, sample)
		must(r, os.CopyFS(top+"/bystander", sample))
		root, err := os.OpenRoot(installed)
		must(r, err)
		defer root.Close()
		for range rapid.IntRange(1, 5).Draw(r, "blows") {
			name := rapid.SampledFrom([]string{"bin", "bin/run", "lib", "lib/deep", "lib/deep/b", "lib64", "lib64/a.jar", "new"}).Draw(r, "name")
			blow := rapid.IntRange(0, 4).Draw(r, "blow")
			if blow > 0 {
				_ = root.RemoveAll(name)
			}
			_ = []func() error{
				func() error { return root.Chmod(name, 0o777|fs.ModeSticky) },
				func() error { return nil },
				func() error { return root.WriteFile(name, []byte("x"), 0o644) },
				func() error { return root.Symlink(top+"/bystander/lib", name) },
				func() error { return errors.Join(root.Mkdir(name, 0o700), root.WriteFile(name+"/a.jar", nil, 0o600)) },
			}[blow]()
		}
		findings, err := Compare(t.Context(), reference, installed)
		must(r, errors.Join(err, Mend(findings)))
		for _, tree := range []string{installed, top + "/bystander"} {
			if left, err := Compare(t.Context(), reference, tree); err != nil || left != nil {
				r.Fatalf("after mending %q: %q, %v", lines(findings, top), lines(left, top), err)
			}
		}
	})
}

func TestOnlyBytecodeThatItsSourceCompilesToIsExcused(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	python := harness.NeedTool(t, "python3")
	source := &fstest.MapFile{Data: []byte("def f(x):\n    'doc'\n    return x in {'a', 'b', 'c', 1.5}, 1e999 * 0, x[1:2]\n")}
	files := fstest.MapFS{}
	for _, name := range strings.Fields("cut honest longer open swapped") {
		files[name+".py"] = source
	}
	reference, installed := twins(t, t.TempDir(), files)
	cmd := exec.Command(python, "-I", "-S", "-c", `
import compileall, os, py_compile, sys
cache = lambda name: "__pycache__/%s.%s.pyc" % (name, sys.implementation.cache_tag)
compileall.compile_dir(".", quiet=1)
py_compile.compile("honest.py", optimize=2, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
sound = open(cache("swapped"), "rb").read()
open(cache("swapped"), "wb").write(sound.replace(b"doc", b"cod"))
open(cache("orphan"), "wb").write(sound)
open(cache("longer"), "ab").write(b"x")
os.truncate(cache("cut"), 40)
os.chmod(cache("open"), 0o666)
print(sys.implementation.cache_tag, end="")`)
	cmd.Dir = installed
	tag := harness.Run(t, cmd).OK().Stdout
	findings, err := Compare(t.Context(), reference, installed)
	must(t, err)
	findings, err = WithoutSoundBytecode(t.Context(), python, findings)
	must(t, err)
	var want []string
	for _, name := range strings.Fields("cut longer open orphan swapped") {
		want = append(want, "added __pycache__/"+name+"."+tag+".pyc")
	}
	expect(t, findings, installed, want...)
}

func TestARecordFindsEdits(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	prefix := node.Prefix(t.TempDir())
	tree, files := node.Tree{Name: "release-1", Links: map[string]string{"link": "same"}}, fstest.MapFS{}
	for _, name := range strings.Fields("edited gone opened same") {
		tree.Files, files[name] = append(tree.Files, node.File{Path: name, Text: name, Mode: 0o644}), &fstest.MapFile{Data: []byte(name)}
	}
	top := prefix.Tree(tree.Name)
	must(t, os.CopyFS(top, files))
	t.Chdir(top)
	must(t, errors.Join(os.WriteFile("edited", nil, 0), os.Rename("gone", "new"), os.Chmod("opened", 0o666), os.Symlink("new", "link")))
	findings, err := NewRecord(prefix, &node.Desired{Trees: []node.Tree{tree}}, nil).Edits()
	must(t, err)
	expect(t, findings, top, "changed edited content", "missing gone", "changed link now a link to new", "changed opened mode 0666, not 0644", "added new")
}

func TestAFolderThatOthersCanWriteToIsClosed(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "store")
	must(t, errors.Join(os.Mkdir(folder, 0o700), os.Chmod(folder, 0o757)))
	findings, err := Exposed(folder, folder+"/absent")
	must(t, errors.Join(err, Mend(findings)))
	if info, _ := os.Stat(folder); len(findings) != 1 || info.Mode().Perm() != 0o755 {
		t.Errorf("found %v, and left %v", findings, info.Mode())
	}
}
