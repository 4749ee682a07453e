//go:build matrix

// Package stacks builds each manifest in this folder, installs it on this machine and runs the smoke tests.
package stacks

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ferry/test/harness"
)

func TestStacksPassTheSmokeTests(t *testing.T) {
	harness.NeedTool(t, "micromamba")
	harness.Binary(t, "ferry-install-linux-amd64")
	harness.Binary(t, "ferry-install-linux-arm64")
	manifests, _ := filepath.Glob("*.toml")
	if len(manifests) == 0 {
		t.Fatal("there are no manifests")
	}
	for _, manifest := range manifests {
		t.Run(strings.TrimSuffix(manifest, ".toml"), func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(".")); err != nil {
				t.Fatal(err)
			}
			harness.Bundle(t, dir, "keygen", "--out", "key").OK()
			harness.Bundle(t, dir, "build", "-f", manifest, "--key", "key", "-o", "stack.tar").OK()
			install := harness.LocalCluster(t, dir)
			t.Log(install("apply", "stack.tar", "--trust", "allowed_signers").Expect(0, "Pi").Stdout)
			// Each Spark's own Janino compiles the code for these.
			install("catalog", "backup").Expect(0, "backed up to")
			install("catalog", "restore", "--yes").Expect(0, "restored from")
		})
	}
}
