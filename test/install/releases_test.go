package install

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ferry/internal/archive/archivetest"
	"ferry/internal/content"
	"ferry/test/harness"
)

// workstation is a --local cluster of one file, whose text is its release's number.
type workstation struct {
	*testing.T
	dir  string
	site *archivetest.Site
}

func newWorkstation(t *testing.T) workstation { return workstation{t, t.TempDir(), archivetest.New(t)} }

func (w workstation) run(args ...string) harness.Result {
	w.Helper()
	return harness.Install(w.T, w.dir, append(args, "--local", "--prefix", "ferry")...)
}

func (w workstation) trusting(args ...string) harness.Result {
	w.Helper()
	return w.run(append(args, "--trust", w.site.Policy.Signers)...)
}

func (w workstation) apply(number int, flags ...string) harness.Result {
	w.Helper()
	return w.applyAs(content.FormatCopy, number, flags...)
}

func (w workstation) applyAs(format content.Format, number int, flags ...string) harness.Result {
	w.Helper()
	artifact := w.site.Artifact(content.KindFile, "number", fmt.Append(nil, number))
	artifact.Place = &content.Placement{Format: format, To: "number"}
	release := archivetest.Release(artifact)
	release.Version, release.Target = fmt.Sprint(number), content.Target{Arch: []string{content.ArchX86, content.ArchARM}, Glibc: "2.17"}
	bundle := w.site.Build("bundle.tar", release)
	defer os.Remove(bundle)
	return w.trusting(append([]string{"apply", bundle}, flags...)...)
}

// holds checks the current release, and those whose files are in the store.
func (w workstation) holds(current string, stored ...string) {
	w.Helper()
	var found []string
	for _, pattern := range []string{"store/files-*/number", "blobs/*"} {
		paths, _ := filepath.Glob(filepath.Join(w.dir, "ferry", pattern))
		for _, path := range paths {
			found = append(found, read(w.T, path))
		}
	}
	text := " " + strings.Join(found, "  ") + " "
	for _, number := range stored {
		if strings.Count(text, " "+number+" ") != 2 {
			w.Errorf("release %s is not whole among %v", number, found)
		}
	}
	if got := read(w.T, w.dir, "ferry/current/files/number"); got != current || len(found) != 2*len(stored) {
		w.Errorf("release %s is current, and the store has %v; want %s and %v", got, found, current, stored)
	}
}

func TestRollbackNeedsNoMediaAndPruningSparesWhatIsInUse(t *testing.T) {
	w := newWorkstation(t)
	w.apply(8).OK()
	w.trusting("rollback").Expect(1, "no release before")
	user := exec.Command("sleep", "600")
	user.Dir = filepath.Join(w.dir, "ferry/current/files")
	if err := user.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = user.Process.Kill(), user.Wait() }()
	for number := 9; number <= 12; number++ {
		w.apply(number).OK()
	}
	w.holds("12", "8", "10", "11", "12")
	_, _ = user.Process.Kill(), user.Wait()
	w.trusting("apply").Expect(0, "pruned: 1")
	w.holds("12", "10", "11", "12")

	w.apply(9).Expect(4, "is older", "--allow-older")
	// After an upgrade that could not be staged, going back means staying.
	obstacle := filepath.Join(w.dir, "ferry/blobs", fmt.Sprintf("%x.part", sha256.Sum256([]byte("13"))), "in the way")
	if err := os.MkdirAll(obstacle, 0o755); err != nil {
		t.Fatal(err)
	}
	w.apply(13).Expect(1, "No host has switched")
	if err := os.RemoveAll(filepath.Dir(obstacle)); err != nil {
		t.Fatal(err)
	}
	w.trusting("rollback").OK()
	w.holds("12", "10", "11", "12")
	w.trusting("rollback").Expect(0, "back at")
	w.trusting("rollback", "--reason", "twice").OK()
	w.holds("10", "10")
	w.trusting("rollback").Expect(1, "no release before")
	w.apply(9, "--allow-older").OK()
	w.holds("9", "9", "10")
	w.run("audit").Expect(0, "twice", "refused")
}

func TestStatusTellsOfAnUpgradeThatWasCutShort(t *testing.T) {
	w := newWorkstation(t)
	w.apply(1).OK()
	w.applyAs(content.FormatTarGz, 2).Expect(1) // a number cannot be unpacked
	w.run("status").Expect(0, "has not finished")
	w.apply(2).OK()
	if said := w.run("status").OK().Stdout; strings.Contains(said, "has not finished") {
		t.Error(said)
	}
}
