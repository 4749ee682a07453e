package harness

import (
	"os"
	"os/exec"
	"testing"
)

// LocalCluster returns a way to run ferry-install on a cluster on this machine, which it stops when the test ends.
func LocalCluster(t testing.TB, dir string) func(args ...string) Result {
	t.Helper()
	prefix, err := os.MkdirTemp("/var/tmp", "ferry-test-") // /tmp is often small or noexec
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		defer os.RemoveAll(prefix)
		Run(t, exec.Command(Binary(t, "ferry-install"), "stop", "--local", "--prefix", prefix))
	})
	return func(args ...string) Result {
		t.Helper()
		return Install(t, dir, append(args, "--local", "--prefix", prefix)...)
	}
}
