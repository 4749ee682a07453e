package release

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// buildBundle has a command that stands for ferry-bundle make a key and models.tar, in a new folder.
func buildBundle(t *testing.T, bundler ...string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	write(t, dir+"/weights.csv", "minutes,0.4\n")
	write(t, dir+"/bundle.toml", `name = "models"
version = "1"
[target]
arch = ["x86_64", "aarch64"]
glibc = "2.17"
[[file]]
path = "weights.csv"
`)
	sh(t, dir, `export FERRY_CACHE=$PWD/cache; "$@" keygen --out key; "$@" build --key key -o models.tar`, bundler...).OK()
	return dir
}

// mainJob builds, verifies and installs a bundle, far from any checkout, and checks what both programs say they are.
func (o origin) mainJob(t *testing.T, bundler, installer string) {
	t.Helper()
	dir := buildBundle(t, bundler)
	for _, program := range []string{bundler, installer} {
		sh(t, dir, `"$1" --version`, program).Expect(0, tag, o.commit)
		sh(t, dir, `"$1" verify models.tar --trust allowed_signers`, program).Expect(0, "models 1")
	}
	sh(t, dir, `"$1" apply --local --prefix ferry models.tar --trust allowed_signers; cat ferry/current/files/weights.csv`, installer).Expect(0, "minutes,0.4")
	// The bundle's own installer is the released one, so an auditor can compare the two.
	sh(t, dir, `tar -xOf models.tar SHA256SUMS | grep "$(sha256sum <"$1" | cut -c-64)"`, installer).Expect(0, "ferry-install")
}

var relativeLink = regexp.MustCompile(`\]\(([^)#:]+)[)#]`)

// wantManual checks that a folder has the licences and the manual, and that no link in it leads out.
func wantManual(t *testing.T, dir string) {
	t.Helper()
	sh(t, dir, "cat LICENSE THIRD-PARTY-LICENSES; test -f examples/demo/bundle.toml").Expect(0, "Apache License", "==== github.com/spf13/cobra", "The Go Authors")
	pages, _ := filepath.Glob(dir + "/docs/*.md")
	for _, page := range append(pages, dir+"/README.md") {
		text, err := os.ReadFile(page)
		must(t, err)
		for _, link := range relativeLink.FindAllStringSubmatch(string(text), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s links to %s, which is not in the release", filepath.Base(page), link[1])
			}
		}
	}
}

// wantInstalled checks both products under a prefix such as /usr.
func (o origin) wantInstalled(t *testing.T, prefix string) {
	t.Helper()
	o.mainJob(t, prefix+"/bin/ferry-bundle", prefix+"/bin/ferry-install")
	wantManual(t, prefix+"/share/doc/ferry-bundle")
	wantManual(t, prefix+"/share/doc/ferry-install")
	sh(t, prefix, "cat share/man/man1/ferry-{bundle-build,install-apply}.1").Expect(0, "--parity", "--allow-older", "EXAMPLE")
	sh(t, prefix, "ls share/{bash-completion/completions/,zsh/*/_}ferry-{bundle,install} share/fish/vendor_completions.d/ferry-{bundle,install}.fish").OK()
	if closed := sh(t, prefix, "find bin lib share ! -type l '(' ! -perm -004 -o -perm /022 ')'").OK().Stdout; closed != "" {
		t.Errorf("other users cannot read, or can write:\n%s", closed)
	}
}
