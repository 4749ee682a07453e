package media

import (
	"archive/tar"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ferry/test/harness"
)

func (s *site) recipe(bundle string) harness.Result {
	s.Helper()
	return s.recipeWith(bundle, "allowed_signers")
}

// recipeWith runs what keygen wrote, in an empty folder, with nothing on PATH but the tools that it
// names. Only a sound bundle may leave an installer there.
func (s *site) recipeWith(files ...string) harness.Result {
	s.Helper()
	tools := s.TempDir()
	for _, name := range []string{"tar", "ssh-keygen", "sha256sum", "rm"} {
		must(0, os.Symlink(harness.NeedTool(s, name), filepath.Join(tools, name)))
	}
	cmd := s.command(harness.NeedTool(s, "sh"), s.path("check-bundle.sh"))
	for _, file := range files {
		cmd.Args = append(cmd.Args, s.path(file))
	}
	cmd.Dir, cmd.Env = s.TempDir(), []string{"PATH=" + tools}
	result := harness.Run(s, cmd)
	if left := must(filepath.Glob(filepath.Join(cmd.Dir, "ferry-install*"))); (len(left) > 0) != (result.Code == 0) {
		s.Errorf("installers %q after %s", left, result)
	}
	return result
}

func TestRecipe(t *testing.T) {
	s := newSite(t)
	s.bundle("keygen --out elsewhere/stranger").OK()
	s.bundle("build --key elsewhere/stranger -o b.tar").OK()
	s.recipe("b.tar").Expect(3, "No trusted key")
	s.bundle("sign b.tar --key key").OK()
	s.recipe("b.tar").Expect(0, "is sound")

	sound := s.read("b.tar")
	for target, want := range map[string]string{
		"stand-in for amd64":              "ferry-install-x86_64: FAILED",
		string(s.read("model.bin")[:100]): "content is not as it was signed",
		"ferry.json\n":                    "No trusted key",
	} {
		s.write("bad.tar", sound)
		s.flip("bad.tar", bytes.Index(sound, []byte(target)))
		if got := s.recipe("bad.tar").Expect(3, want, "REFUSED"); strings.Contains(got.Stdout, "OK") || !strings.HasSuffix(got.Stderr, "Run nothing from it.\n") {
			t.Errorf("no plain verdict from %s", got)
		}
	}
	s.write("bad.tar", sound[:1_000_000])
	s.recipe("bad.tar").Expect(3, "cut short")

	if manual := must(os.ReadFile(filepath.Join(harness.Root(t), "docs", "auditing.md"))); !bytes.Contains(manual, s.read("check-bundle.sh")) {
		t.Error("docs/auditing.md does not repeat the recipe")
	}
}

func TestRecipeTellsAMistakeFromAForgery(t *testing.T) {
	s := newSite(t)
	s.build("-o b.tar")
	s.build("-o split.tar --split 2MB")
	s.manifest("2", "model.bin")
	s.build("-o delta.tar --since b.tar")
	for files, want := range map[string]string{
		"":                              "run: sh check-bundle.sh BUNDLE.tar allowed_signers",
		"b.tar":                         "run: sh check-bundle.sh",
		"b.tar absent":                  "cannot read " + s.path("absent"),
		"b.tar .":                       "cannot read",
		"absent.tar allowed_signers":    "cannot read " + s.path("absent.tar"),
		"delta.tar allowed_signers":     "this is a delta",
		"split.tar.001 allowed_signers": "Join the parts",
	} {
		if got := s.recipeWith(strings.Fields(files)...).Expect(2, want); strings.Count(got.Stdout+got.Stderr, "\n") != 1 {
			t.Errorf("want one line from %s", got)
		}
	}
}

// renamed copies b.tar to bad.tar, giving each member the name that rename returns, or leaving it out for "".
func (s *site) renamed(rename func(string) string) {
	var copied bytes.Buffer
	in, out := tar.NewReader(bytes.NewReader(s.read("b.tar"))), tar.NewWriter(&copied)
	for header, err := in.Next(); err == nil; header, err = in.Next() {
		if name := rename(header.Name); name != "" {
			must(0, out.WriteHeader(&tar.Header{Name: name, Size: header.Size, Mode: header.Mode}))
			must(io.Copy(out, in))
		}
	}
	must(0, out.Close())
	s.write("bad.tar", copied.Bytes())
}

func TestRecipeTakesNamesAsText(t *testing.T) {
	harness.Slow(t)
	s := newSite(t)
	s.build("-o b.tar")
	s.renamed(func(name string) string { return name })
	s.recipe("bad.tar").OK()

	// The first word names a member, so that the loop reaches the second.
	s.renamed(func(name string) string {
		if strings.HasPrefix(name, "signatures/") {
			return "signatures/a"
		} else if name == "oci-layout" {
			return "signatures/a --index-file=" + s.path("planted")
		}
		return name
	})
	if got := s.recipe("bad.tar"); got.Code == 0 {
		t.Errorf("it passed: %s", got)
	}
	s.wantNone("planted")

	// One blob is gone, and the name of the one before it spells out its line.
	lines := strings.Split(s.tool("tar", "-xOf", "b.tar", "BLOBSUMS").OK().Stdout, "\n")
	first, second := strings.Fields(lines[0])[1], strings.Fields(lines[1])[1]
	s.renamed(strings.NewReplacer(first, first+"\n"+lines[1], second, "").Replace)
	s.recipe("bad.tar").Expect(3, "content is not as it was signed")
}
