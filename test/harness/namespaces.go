package harness

import (
	"os/exec"
	"testing"
)

// NeedUserNamespaces skips the test under -short, and ends it as Lacking does unless it may have mounts and a network of its own.
func NeedUserNamespaces(t testing.TB) {
	t.Helper()
	Slow(t)
	if exec.Command("unshare", "--user", "--map-root-user", "--mount", "--net", "true").Run() != nil {
		Lacking(t, "user namespaces")
	}
}
