package install

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"ferry/internal/archive/archivetest"
	"ferry/internal/content"
	"ferry/test/harness"
)

// bundleWith signs a bundle whose one archive has a member of the given name.
func bundleWith(t *testing.T, member string) (bundle, trust string) {
	t.Helper()
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	if err := errors.Join(archive.WriteHeader(&tar.Header{Name: member, Mode: 0o4777}), archive.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	site := archivetest.New(t)
	artifact := site.Artifact(content.KindFile, "files.tar.gz", packed.Bytes())
	artifact.Place = &content.Placement{Format: content.FormatTarGz}
	release := archivetest.Release(artifact)
	release.Target = content.Target{Arch: []string{content.ArchX86, content.ArchARM}, Glibc: "2.17"}
	return site.Build("bundle.tar", release), site.Policy.Signers
}

func TestLocalApplyIsRepeatable(t *testing.T) {
	dir := t.TempDir()
	bundle, trust := bundleWith(t, "docs/note")
	local := func(args ...string) []string { return append(args, "--local", "--prefix", "ferry") }
	harness.Install(t, dir, local("status")...).Expect(1, "nothing is installed", "add --local --prefix ferry")
	harness.Install(t, dir, local("apply", bundle)...).Expect(2, "--trust")
	harness.Install(t, dir, local("plan", bundle, "--trust", trust)...).Expect(0, "send ")
	if _, err := os.Stat(dir + "/ferry"); err == nil {
		t.Error("plan changed the host")
	}
	harness.Install(t, dir, local("apply", bundle, "--trust", trust)...).OK()
	if info, err := os.Stat(dir + "/ferry/current/files/docs/note"); err != nil || info.Mode() != 0o755 {
		t.Errorf("%v, %v", info, err)
	}
	harness.Install(t, dir, local("apply", "--trust", trust)...).Expect(0, "Nothing changed")
	harness.Install(t, dir, local("status")...).Expect(0, "healthy")
	harness.Install(t, dir, "apply", "--local", "--prefix", "other", bundle, "--trust", trust).OK()
	if read(t, dir, "ferry/secret") == read(t, dir, "other/secret") {
		t.Error("two clusters have one secret")
	}
}

func TestCheckAndPlanRefuseADeltaWithoutItsBase(t *testing.T) {
	harness.NeedLinuxAMD64(t) // the stored bundle is for x86_64
	dir, media := t.TempDir(), filepath.Join(harness.Root(t), "test/media/testdata/format1")
	for _, command := range []string{"check", "plan", "apply"} {
		harness.Install(t, dir, command, media+"/delta.tar.001", "--trust", media+"/allowed_signers", "--local", "--prefix", "ferry").Expect(4, "leaves to its base")
	}
}

func TestAMemberThatEscapesIsRefused(t *testing.T) {
	dir := t.TempDir()
	bundle, trust := bundleWith(t, "../../../../escaped")
	if result := harness.Install(t, dir, "apply", "--local", "--prefix", "ferry", bundle, "--trust", trust); result.Code == 0 {
		t.Fatal(result)
	} else {
		result.Expect(result.Code, "files.tar.gz", "../escaped")
	}
	for _, pattern := range []string{"escaped", "ferry/current", "ferry/store/*"} {
		if found, _ := filepath.Glob(filepath.Join(dir, pattern)); found != nil {
			t.Errorf("left %v", found)
		}
	}
}

func TestAStateOutsideItsReleaseStillOpens(t *testing.T) {
	harness.NeedLinuxAMD64(t) // the stored bundle is for x86_64
	dir, media := t.TempDir(), filepath.Join(harness.Root(t), "test/media/testdata/format1")
	if err := os.CopyFS(dir+"/ferry", os.DirFS("testdata/format1")); err != nil {
		t.Fatal(err)
	}
	local := func(args ...string) harness.Result {
		return harness.Install(t, dir, append(args, "--local", "--prefix", "ferry")...)
	}
	local("status").Expect(0, "models 1")
	local("apply", media+"/base.tar", "--trust", media+"/allowed_signers").OK()
	local("status", "--deep", "--trust", media+"/allowed_signers").Expect(0, "models 1", "in every file")
	local("audit").Expect(0, "apply")
}
