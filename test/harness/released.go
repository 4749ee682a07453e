package harness

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// releasedCommit is the release whose clusters, bundles and locks every later Ferry must open.
const releasedCommit = "0f4a269"

// ReleasedBinaries returns the directory of that release's programs, which it builds once from the repository's history.
func ReleasedBinaries(t testing.TB) string {
	t.Helper()
	Slow(t)
	directory := filepath.Join(Root(t), "bin", "test", releasedCommit)
	if _, err := os.Stat(directory); err != nil {
		const script = `git archive "$0" | tar -x -C "$1"; make -C "$1" build VERSION="$0" COMMIT="$0"; mkdir -p "${2%/*}"; cp -r "$1/bin" "$2.new"; mv "$2.new" "$2"`
		cmd := exec.CommandContext(t.Context(), "bash", "-eo", "pipefail", "-c", script, releasedCommit, t.TempDir(), directory)
		cmd.Dir, cmd.Env = Root(t), startEnv
		Run(t, cmd).OK()
	}
	return directory
}
