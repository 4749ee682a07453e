//go:build matrix

package release

import (
	"runtime"
	"testing"

	"ferry/test/harness"
)

// deb installs both packages into a root of the test's own, runs them, and removes them.
func (r release) deb(t *testing.T) {
	harness.NeedTool(t, "dpkg")
	root := t.TempDir()
	write(t, root+"/var/lib/dpkg/status", "")
	// The settings of a slim image would leave out the manual.
	dpkg := func(args string) harness.Result {
		return sh(t, r.files, `dpkg --root="$1" --log=/dev/null --force-not-root,bad-path --path-include='*' `+args, root)
	}
	dpkg("--install ferry-{bundle,install}_1.2.3_" + runtime.GOARCH + ".deb").OK()
	if changed := dpkg("--verify").OK(); changed.Stdout != "" {
		t.Error(changed)
	}
	r.wantInstalled(t, root+"/usr")
	sh(t, root, "test -f usr/share/zsh/vendor-completions/_ferry-bundle").OK()
	dpkg("--purge ferry-bundle ferry-install").OK()
	wantGone(t, root)
	sh(t, r.files, "dpkg-deb --field ferry-install_1.2.3_arm64.deb").Expect(0, "Architecture: arm64")
}

func (r release) rpm(t *testing.T) {
	harness.NeedTool(t, "rpm")
	harness.NeedRoot(t)
	root := t.TempDir()
	rpm := func(args string) harness.Result {
		return sh(t, r.files, `rpm --root "$1" --dbpath /var/lib/rpm `+args, root)
	}
	rpm("--checksig --verbose *.rpm").Expect(0, "Payload SHA256 digest: OK")
	rpm("--query --package ferry-install-*.aarch64.rpm").Expect(0, "ferry-install-1.2.3-1.aarch64")
	rpm(`--install ferry-{bundle,install}-1.2.3-1."$(uname -m)".rpm`).OK()
	rpm("--verify --all").OK()
	r.wantInstalled(t, root+"/usr")
	rpm("--erase ferry-bundle ferry-install").OK()
	wantGone(t, root)
}

func wantGone(t *testing.T, root string) {
	t.Helper()
	if left := sh(t, root, "find . -path './usr/*ferry*'").OK().Stdout; left != "" {
		t.Errorf("removing the packages left:\n%s", left)
	}
}
