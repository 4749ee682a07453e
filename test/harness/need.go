package harness

import (
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"testing"
)

// Slow skips, under -short, a test that needs a package registry or takes long.
func Slow(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("not run under -short")
	}
}

// NeedTool returns the path of a program, or ends the test as Lacking does.
func NeedTool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Lacking(t, name+" on PATH (see .ci/packages.txt)")
	}
	return path
}

// NeedRoot skips the test under -short, and ends it as Lacking does unless it runs as root on Linux.
func NeedRoot(t testing.TB) {
	t.Helper()
	Slow(t)
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		Lacking(t, "root on Linux")
	}
}

// NeedLinuxAMD64 ends the test as Lacking does on any other platform.
func NeedLinuxAMD64(t testing.TB) {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		Lacking(t, "Linux on x86_64")
	}
}

// ResetSIGHUP makes the test's child processes start with the default action for SIGHUP, also under nohup:
// exec preserves an ignored signal, but resets a handled one.
func ResetSIGHUP(t testing.TB) {
	if signal.Ignored(syscall.SIGHUP) {
		discarded := make(chan os.Signal, 1)
		signal.Notify(discarded, syscall.SIGHUP)
		t.Cleanup(func() { signal.Ignore(syscall.SIGHUP) })
	}
}

// Lacking skips a test that cannot run here. With CI=true it fails the test instead.
func Lacking(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("this test needs %s", what)
	}
	t.Skipf("this test needs %s", what)
}
