//go:build matrix

package rehearse_test

import (
	"path/filepath"
	"testing"

	"ferry/test/harness"
)

func TestDemoBundle(t *testing.T) {
	f := newFixture(t)
	bundle := f.buildFrom(string(f.read(filepath.Join(harness.Root(t), "examples/demo/bundle.toml"))))
	result := f.rehearse(bundle, "--json").Expect(0, "by spark-submit --packages")
	found := statuses(t, result)
	for _, check := range []string{"smoke pi-jvm", "smoke pi-python", "smoke groupby", "wheel numpy", "wheel pandas", "wheel pyarrow"} {
		if found[check] != "passed" {
			t.Errorf("%s: %q", check, found[check])
		}
	}
	if result.PeakMemory > 200<<20 {
		t.Errorf("peak memory was %d bytes", result.PeakMemory)
	}
}
