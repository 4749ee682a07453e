package hostlibs

import (
	"debug/elf"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"ferry/internal/content"
	"ferry/internal/hostlibs/elftest"
	"ferry/test/harness"
)

func TestMissingPassesOverStaleAndForeignEntries(t *testing.T) {
	cached, standard := t.TempDir(), t.TempDir()
	must(t, os.WriteFile(cached+"/libcached.so.1", elftest.X86(""), 0o600))
	must(t, os.WriteFile(cached+"/libforeign.so.1", elftest.Library(elf.EM_AARCH64, ""), 0o600))
	must(t, os.WriteFile(standard+"/libstandard.so.1", elftest.X86(""), 0o600))
	cache := strings.Join([]string{"", cached + "/libcached.so.1", cached + "/libforeign.so.1", cached + "/libgone.so.1", ""}, "\x00")
	got := missing([]string{"libcached.so.1", "cached.so.1", "libforeign.so.1", "libgone.so.1", "libstandard.so.1"}, content.ArchX86, []byte(cache), []string{standard})
	if want := []string{"cached.so.1", "libforeign.so.1", "libgone.so.1"}; !slices.Equal(got, want) {
		t.Errorf("missing: %q", got)
	}
}

func TestMissingAgreesWithThisHostsLoader(t *testing.T) {
	listing, err := exec.Command(harness.NeedTool(t, "/sbin/ldconfig"), "-p").Output()
	must(t, err)
	sonames := []string{"libabsent.so.9"}
	for line := range strings.Lines(string(listing)) {
		if _, path, _ := strings.Cut(strings.TrimSpace(line), "=> "); len(sonames) < 50 && strings.Contains(line, "64)") {
			if _, err := os.Stat(path); err == nil {
				sonames = append(sonames, strings.Fields(line)[0])
			}
		}
	}
	if got := Missing(sonames); len(sonames) < 2 || !slices.Equal(got, sonames[:1]) {
		t.Errorf("of %d libraries, missing: %q", len(sonames), got)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
