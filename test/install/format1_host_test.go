package install

import (
	"os"
	"os/exec"
	"runtime"
	"testing"

	"ferry/test/harness"
)

// testdata/format1-host.tar.gz is all of /opt/ferry, less the installer, after the first release had applied
// models 1 and then models 2. It must never be made again: hosts keep their state from one Ferry to the next.
func TestAFormat1HostStillWorks(t *testing.T) {
	harness.NeedUserNamespaces(t)
	opt := t.TempDir()
	harness.Run(t, exec.Command("tar", "-xpf", "testdata/format1-host.tar.gz", "--no-same-owner", "-C", opt)).OK()
	harness.Run(t, exec.Command("cp", harness.Binary(t, "ferry-install"), "testdata/format1-host.signers", opt)).OK()
	// These bundles carry a few words in place of each installer.
	if err := os.WriteFile(opt+"/ferry/ferry-install", []byte("stand-in for "+runtime.GOARCH), 0o755); err != nil {
		t.Fatal(err)
	}
	// The state names its prefix, so each script sees that folder as /opt.
	host := func(script string) harness.Result {
		t.Helper()
		const enter = `mount --bind "$0" /opt; cd /opt; trust='--trust format1-host.signers'
			ferry() { ./ferry-install "$@" --local --prefix /opt/ferry; }; `
		return harness.Run(t, exec.Command("unshare", "--map-root-user", "--mount", "--net", "bash", "-ec", enter+script, opt))
	}
	host("ferry status").Expect(0, "models 2")
	host("ferry audit").Expect(0, "weights 1", "weights 2")
	host("ferry apply $trust; ferry/current/files/show").Expect(0, "minutes,0.2")
	host("ferry status --deep $trust").Expect(0, "in every file")
	host("ferry rollback $trust --reason undone; ferry/current/files/show").Expect(0, "minutes,0.1")
	host("ferry audit").Expect(0, "weights 1", "undone")
	host("echo changed >ferry/current/files/weights.csv; ferry status --deep $trust").Expect(4, "weights.csv")
}
