// Package files tests, through the real commands, the files that users write.
package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"ferry/test/harness"
)

type folder struct {
	t   *testing.T
	dir string
}

func newFolder(t *testing.T) folder { return folder{t, t.TempDir()} }

func (f folder) write(name, text string) {
	f.t.Helper()
	if err := os.WriteFile(filepath.Join(f.dir, name), []byte(text), 0o600); err != nil {
		f.t.Fatal(err)
	}
}

func (f folder) read(name string) string {
	f.t.Helper()
	text, err := os.ReadFile(filepath.Join(f.dir, name))
	if err != nil {
		f.t.Fatal(err)
	}
	return string(text)
}

// savedForms returns a text as editors and shells save it, and with other spellings: old and new in pairs.
func savedForms(text string, spellings ...string) map[string]string {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
		return encoded
	}
	return map[string]string{
		"CRLF": crlf, "CR": strings.ReplaceAll(text, "\n", "\r"), "BOM": "\ufeff" + crlf, "two files joined": "\ufeff# ours\r\n\ufeff" + crlf,
		"UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
		"no last line end": strings.TrimSpace(text), "respelled": strings.NewReplacer(spellings...).Replace(text),
	}
}

// expectSame writes a file as it is and then in each form, and compares the results.
func (f folder) expectSame(name, text string, forms map[string]string, result func() string) {
	f.t.Helper()
	f.write(name, text)
	want := result()
	for form, saved := range forms {
		f.t.Logf("%s: %s", name, form)
		f.write(name, saved)
		if diff := cmp.Diff(want, result()); diff != "" || want == "" {
			f.t.Errorf("%s as %s gives no result, or another:\n%s", name, form, diff)
		}
	}
	f.write(name, text)
}

func TestHostListAsSaved(t *testing.T) {
	const list = "name,address,role\nm,192.0.2.1,master\nw[1-2],192.0.2.[2-3],worker\n"
	f := newFolder(t)
	forms := savedForms(list, ",", ";", "role", "Role", "master", "MASTER")
	forms["no header"] = "192.0.2.1\tm\tmaster\n192.0.2.[2-3] w[1-2] Worker\n"
	f.expectSame("hosts.csv", list, forms, func() string {
		out := newFolder(t)
		harness.Install(t, out.dir, "init", filepath.Join(f.dir, "hosts.csv")).OK()
		return out.read("cluster.toml")
	})
}

func TestClusterTOMLAsSaved(t *testing.T) {
	const cluster = `name = "c"
scheduler = "yarn"
[ports]
namenode = 9000
[role.worker.config.spark-env]
NOTE = """two
lines"""
[[host]]
name = "a"
address = "192.0.2.1"
roles = ["master", "worker"]
cores = 16
memory = "64GiB"
`
	f := newFolder(t)
	forms := savedForms(cluster, "yarn", "YARN", "namenode", "NameNode", "worker", "Worker", "[host]", "[Host]", "spark-env", "Spark-Env", "64GiB", "64 gb")
	f.expectSame("cluster.toml", cluster, forms, func() (all string) {
		out := newFolder(t)
		harness.Install(t, f.dir, "render", "--out", out.dir).OK()
		_ = fs.WalkDir(os.DirFS(out.dir), ".", func(path string, entry fs.DirEntry, _ error) error {
			if !entry.IsDir() {
				all += path + "\n" + out.read(path)
			}
			return nil
		})
		return all
	})
}

func TestABundlesFilesAsSaved(t *testing.T) {
	harness.Slow(t)
	harness.Binary(t, "ferry-install-linux-amd64")
	harness.Binary(t, "ferry-install-linux-arm64")
	const manifest = `version = "17"
[target]
arch = ["x86_64"]
[python]
version = "3.10"
source = "system"
packages = ["idna==3.10"]
requirements = ["requirements.txt"]
[[file]]
path = "model.bin"
roles = ["edge"]
`
	const requirements = "# ours\nsix==1.17.0 \\\n  ; python_version >= '3'\n"
	f := newFolder(t)
	f.write("bundle.toml", manifest)
	f.write("requirements.txt", requirements)
	f.write("model.bin", "weights")
	harness.Bundle(t, f.dir, "keygen", "--out", "key").OK()
	harness.Bundle(t, f.dir, "build", "--key", "key", "-o", "out.tar").OK()

	locked := func() string { return harness.Bundle(t, f.dir, "lock", "--locked", "--offline", "--json").OK().Stdout }
	f.expectSame("bundle.toml", manifest,
		savedForms(manifest, `"17"`, "17", `"3.10"`, "3.10", `["x86_64"]`, `"AMD64"`, "system", "System", "edge", "Edge", "idna", "IDNA", "[target]", "[Target]"), locked)
	f.expectSame("requirements.txt", requirements, savedForms(requirements, "six", "Six"), locked)
	f.write("requirements.txt", strings.Replace(requirements, "1.17", "1.16", 1))
	harness.Bundle(t, f.dir, "lock", "--locked").Expect(2, "what changed: wheel")

	signers := f.read("allowed_signers")
	f.expectSame("allowed_signers", signers, savedForms(signers, "namespaces=", "Namespaces="), func() string {
		return harness.Install(t, f.dir, "verify", "out.tar", "--trust", "allowed_signers").OK().Stdout
	})
}
