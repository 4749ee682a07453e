package release

import (
	"os"
	"testing"
)

func TestMakeInstallFromAClone(t *testing.T) {
	o := newOrigin(t)
	clone, stage, elsewhere := o.clone(t), t.TempDir(), t.TempDir()
	write(t, clone+"/examples/demo/signing-key", "left by someone who tried the example")
	sh(t, clone, `umask 077; make install "DESTDIR=$1" "PREFIX=/opt/my tools"`, stage).OK()
	sh(t, clone, `mkdir -p "$1/local" "$1/dotfiles/bin"; ln -s ../dotfiles/bin "$1/local"; make install "PREFIX=$1/local"; "$1/local/bin/ferry-bundle" --version`, elsewhere).OK()
	must(t, os.RemoveAll(clone))

	prefix := elsewhere + "/moved"
	must(t, os.Rename(stage+"/opt/my tools", prefix))
	o.wantInstalled(t, prefix)
	sh(t, prefix, "test -e share/doc/ferry-bundle/examples/demo/signing-key").Expect(1)

	link := elsewhere + "/ferry-bundle"
	must(t, os.Symlink(prefix+"/bin/ferry-bundle", link))
	dir := buildBundle(t, link)
	must(t, os.Remove(prefix+"/lib/ferry-bundle/ferry-install-linux-arm64"))
	sh(t, dir, `FERRY_CACHE=$PWD/cache "$1" lock`, link).Expect(1, "ferry-install-linux-arm64", "lib/ferry-bundle")
}
