// Package release tests Ferry as users get it: from a clone, an archive or a package.
package release

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"ferry/test/harness"
)

const tag = "v1.2.3"

// origin is a git repository whose one commit, with the tag, holds the working tree.
type origin struct{ dir, commit string }

func newOrigin(t *testing.T) origin {
	harness.Slow(t)
	if runtime.GOOS != "linux" {
		harness.Lacking(t, "Linux")
	}
	o := origin{dir: t.TempDir()}
	o.commit = strings.TrimSpace(sh(t, harness.Root(t), `
		export GIT_DIR=$1 GIT_WORK_TREE=$PWD GIT_CONFIG_GLOBAL=/dev/null
		git init --quiet && git add --all
		git -c user.name=builder -c user.email=builder@example.org commit --quiet --message Release
		git tag $2 && git rev-parse --short=12 HEAD`, o.dir, tag).OK().Stdout)
	return o
}

// clone returns a new checkout, whose path has a space.
func (o origin) clone(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "a clone")
	sh(t, "", `git clone --quiet "file://$1" "$2"`, o.dir, dir).OK()
	return dir
}

// sh runs a bash script that stops at the first failure, free of the settings of any make that runs the tests.
func sh(t *testing.T, dir, script string, args ...string) harness.Result {
	t.Helper()
	script = "unset MAKEFLAGS MAKELEVEL VERSION COMMIT PLATFORMS DESTDIR SOURCE_DATE_EPOCH\n" + script
	cmd := exec.CommandContext(t.Context(), "bash", append([]string{"-e", "-o", "pipefail", "-c", script, "test"}, args...)...)
	cmd.Dir = dir
	return harness.Run(t, cmd)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
}
