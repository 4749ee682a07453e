//go:build linux

package terminal

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"ferry/test/harness"
)

const trusted = " --trust allowed_signers"

var thisArch = map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]

// site is a folder with a key and a manifest of one file. Its cache and TMPDIR are inside it.
type site struct {
	*testing.T
	dir, bin string
	env      []string
}

func newSite(t *testing.T, fileSize int64) *site {
	s := &site{T: t, dir: t.TempDir(), bin: t.TempDir()}
	s.install()
	s.env = []string{"PATH=" + s.bin + ":" + os.Getenv("PATH"), "TERM=xterm", "HOME=" + s.dir, "FERRY_CACHE=" + s.path("cache"), "TMPDIR=" + s.path("tmp")}
	s.must(os.Mkdir(s.path("tmp"), 0o700))
	s.write("model.bin", "")
	s.must(os.Truncate(s.path("model.bin"), fileSize))
	s.write("bundle.toml", manifest("1", `path = "model.bin"`))
	s.run("ferry-bundle", "keygen --out key --name builder@example.org").OK()
	return s
}

// install has a stand-in for the other architecture's installer, which would take minutes to compile.
func (s *site) install() {
	harness.Run(s, exec.Command("cp", harness.Binary(s, "ferry-bundle"), s.bin)).OK()
	for _, name := range []string{"ferry-install", "ferry-install-linux-" + runtime.GOARCH} {
		s.must(os.Symlink(harness.Binary(s, name), s.binary(name)))
	}
	other := map[string]string{"amd64": "arm64", "arm64": "amd64"}[runtime.GOARCH]
	s.must(os.WriteFile(s.binary("ferry-install-linux-"+other), []byte("stand-in"), 0o600))
}

// in is the same site for a subtest, with further variables.
func (s *site) in(t *testing.T, variables ...string) *site {
	return &site{t, s.dir, s.bin, slices.Concat(s.env, variables)}
}

func manifest(version, file string) string {
	return "name = \"models\"\nversion = \"" + version + "\"\n[target]\narch = [\"" + thisArch + "\"]\nglibc = \"2.17\"\n[[file]]\n" + file + "\n"
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) write(name, text string) { s.must(os.WriteFile(s.path(name), []byte(text), 0o600)) }

func (s *site) binary(program string) string { return filepath.Join(s.bin, program) }

func (s *site) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

// run uses pipes.
func (s *site) run(program, args string) harness.Result {
	s.Helper()
	return harness.Run(s, s.command(s.binary(program), strings.Fields(args)...))
}

// files lists what the site holds, but for the cache and an installation, which keep what a second run can use.
func (s *site) files() (names []string) {
	s.must(fs.WalkDir(os.DirFS(s.dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if name == "cache" || name == "prefix" {
			return fs.SkipDir
		}
		names = append(names, name)
		return err
	}))
	return names
}
