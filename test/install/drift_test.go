package install

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"ferry/internal/archive/archivetest"
	"ferry/internal/content"
	"ferry/test/harness"
)

func TestDriftIsFoundAndRepaired(t *testing.T) {
	harness.Slow(t)
	site := archivetest.New(t)
	model := site.Artifact(content.KindFile, "model", []byte("weights"))
	model.Place = &content.Placement{Format: content.FormatCopy, To: model.File}
	release := archivetest.Release(model)
	release.Target = content.Target{Arch: []string{content.ArchX86, content.ArchARM}, Glibc: "2.17"}
	first := site.Build("1.tar", release)
	release.Version = "2"
	second := site.Build("2.tar", release)

	run := func(args ...string) harness.Result {
		t.Helper()
		return harness.Install(t, site.Dir, append(args, "--local", "--prefix", "ferry", "--trust", site.Policy.Signers)...)
	}
	must := func(errs ...error) {
		t.Helper()
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	write := func(path, text string) error { return os.WriteFile(site.Path("ferry/"+path), []byte(text), 0o644) }
	kept := func(name, want string) {
		t.Helper()
		copies, _ := filepath.Glob(site.Path("ferry/kept/*") + site.Path("ferry/store/*/"+name))
		if len(copies) == 0 {
			t.Fatalf("no copy of %s was kept", name)
		}
		if text, _ := os.ReadFile(copies[len(copies)-1]); string(text) != want {
			t.Errorf("the copy of %s holds %q", name, text)
		}
	}
	run("apply", first).OK()
	run("status", first).Expect(2, "--deep")
	run("status", "--deep").Expect(0, "match the bundle")

	must(write("current/files/model", "WEIGHTS"), write("current/files/two\nlines", "mine"), write("current/env.sh", "edited\n"), os.Chmod(site.Path("ferry/secret"), 0o644))
	run("status", "--deep").Expect(4, "/model (content)", `/two\nlines`, "/env.sh (content)", "/secret (mode 0644, not 0600)")
	run("plan").Expect(0, "env.sh (only with --repair", "-edited")

	// A blob that agrees with the tampered file vouches for nothing.
	must(write("blobs/"+model.SHA256, "WEIGHTS"))
	run("status", "--deep").Expect(4, "unchecked files-", "name the BUNDLE")
	run("apply", "--repair").Expect(4, "name the bundle")
	must(write("blobs/"+model.SHA256, "weights and more"))
	run("apply", "--repair", first).OK()
	run("status", "--deep", first).OK()
	kept("env.sh", "edited\n")
	kept("two\nlines", "mine")

	must(os.Remove(site.Path("ferry/current")))
	run("status", "--deep", first).Expect(4, "missing   "+site.Path("ferry/current"))
	run("apply", "--repair", first).OK()

	must(write("current/env.sh", "edited again\n"))
	run("status", "--deep", second).Expect(4, "pending   it runs another bundle", "/env.sh (content)")
	run("apply", second).Expect(0, "edited by hand")
	kept("env.sh", "edited again\n")
	run("status", "--deep").OK()
	if left, _ := filepath.Glob(site.Path("ferry/store/.*")); left != nil {
		t.Errorf("left %v", left)
	}
}
