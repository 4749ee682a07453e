//go:build matrix

package release

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ferry/test/harness"
)

// release is what 'make release' wrote, moved out of a clone that is gone.
type release struct {
	origin
	files string
}

func (o origin) release(t *testing.T, settings string) release {
	clone, r := o.clone(t), release{o, t.TempDir() + "/release"}
	sh(t, clone, settings+"; make release").OK()
	must(t, os.Rename(clone+"/dist/release", r.files))
	must(t, os.RemoveAll(clone))
	return r
}

// unpack returns the folder that the system's tar or unzip makes of an archive.
func (r release) unpack(t *testing.T, program, platform string) string {
	dir, name := t.TempDir(), program+"-1.2.3-"+platform
	if strings.HasPrefix(platform, "windows") {
		sh(t, dir, `"$2" -q "$1.zip"`, r.files+"/"+name, harness.NeedTool(t, "unzip")).OK()
	} else {
		sh(t, dir, `tar -xzf "$1.tar.gz"`, r.files+"/"+name).OK()
	}
	return dir + "/" + name
}

func TestRelease(t *testing.T) {
	r := newOrigin(t).release(t, "umask 022")
	for name, check := range map[string]func(*testing.T){
		"sums": r.sums, "archive": r.archive, "platforms": r.platforms, "arm64": r.arm64,
		"deb": r.deb, "rpm": r.rpm, "man": r.man, "completions": r.completions, "reproducible": r.reproducible,
	} {
		t.Run(name, check)
	}
}

func (r release) sums(t *testing.T) {
	const archives, packages = 5 + 2, 2 * 2 * 2
	if checked := sh(t, r.files, "sha256sum --check --strict SHA256SUMS").OK(); strings.Count(checked.Stdout, ": OK\n") != archives+packages {
		t.Error(checked)
	}
}

func (r release) reproducible(t *testing.T) {
	again := r.release(t, "umask 077; export TZ=Asia/Tokyo GOAMD64=v3")
	sums := func(of release) string { return sh(t, of.files, "cat SHA256SUMS").OK().Stdout }
	if diff := cmp.Diff(sums(r), sums(again)); diff != "" {
		t.Errorf("another clone gave other files:\n%s", diff)
	}
}

func (r release) archive(t *testing.T) {
	bundler, installer := r.unpack(t, "ferry-bundle", "linux-"+runtime.GOARCH), r.unpack(t, "ferry-install", "linux-"+runtime.GOARCH)
	r.mainJob(t, bundler+"/ferry-bundle", installer+"/ferry-install")
	wantManual(t, installer)
}

func (r release) platforms(t *testing.T) {
	x86, arm := r.unpack(t, "ferry-install", "linux-amd64"), r.unpack(t, "ferry-install", "linux-arm64")
	for _, platform := range []string{"linux-amd64", "linux-arm64", "darwin-amd64", "darwin-arm64", "windows-amd64"} {
		dir, program, completion := r.unpack(t, "ferry-bundle", platform), "ferry-bundle", "ferry-bundle.bash"
		goos, goarch, _ := strings.Cut(platform, "-")
		if goos == "windows" {
			program, completion = "ferry-bundle.exe", "ferry-bundle.ps1"
		}
		sh(t, dir, `go version -m "$1"; test -s "completions/$2"`, program, completion).Expect(0, "ferry/cmd/bundle", "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0")
		sh(t, dir, `cmp ferry-install-linux-amd64 "$1/ferry-install"; cmp ferry-install-linux-arm64 "$2/ferry-install"`, x86, arm).OK()
		wantManual(t, dir)
	}
}

// arm64 stops short of apply --local, where the installer starts itself again through /proc, and finds qemu there.
func (r release) arm64(t *testing.T) {
	qemu := harness.NeedTool(t, "qemu-aarch64")
	dir := buildBundle(t, qemu, r.unpack(t, "ferry-bundle", "linux-arm64")+"/ferry-bundle")
	installer := r.unpack(t, "ferry-install", "linux-arm64") + "/ferry-install"
	emulated := func(args string) harness.Result { return sh(t, dir, `"$1" "$2" `+args, qemu, installer) }
	emulated("--version").Expect(0, r.commit)
	emulated("verify models.tar --trust allowed_signers").Expect(0, "models 1")
	emulated(`render --out rendered -c "${2%/*}/examples/reference-site/cluster.toml"; grep -rh fs.defaultFS rendered`).Expect(0, "fs.defaultFS")
	sh(t, dir, "sed s/minutes,0.4/minutes,0.9/ models.tar >changed.tar").OK()
	emulated("verify changed.tar --trust allowed_signers").Expect(3)
}

func (r release) man(t *testing.T) {
	harness.NeedTool(t, "man")
	for program, page := range map[string]string{"ferry-bundle": "build", "ferry-install": "apply"} {
		dir := r.unpack(t, program, "linux-"+runtime.GOARCH)
		sh(t, dir, `MANPATH=$PWD/man man "$1" "$1-$2"`, program, page).Expect(0, "SYNOPSIS", "EXAMPLE", program+"-"+page+"(1)")
	}
}

func (r release) completions(t *testing.T) {
	dir := r.unpack(t, "ferry-install", "linux-"+runtime.GOARCH)
	sh(t, dir, `bash -n completions/*.bash; "$1" -n completions/_*`, harness.NeedTool(t, "zsh")).OK()
	sh(t, dir, `HOME=$PWD PATH=$PWD:$PATH "$1" --no-config -c 'source completions/*.fish; complete -C "ferry-install rollb"'`, harness.NeedTool(t, "fish")).Expect(0, "rollback")
}
