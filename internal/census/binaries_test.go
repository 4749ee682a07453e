package census

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"ferry/internal/content"
	"ferry/internal/hostlibs"
	"ferry/internal/hostlibs/elftest"
)

type members map[string][]byte

func pack(t *testing.T, name string, files members, requires ...string) content.Artifact {
	var body bytes.Buffer
	archive := zip.NewWriter(&body)
	for member, data := range files {
		w, _ := archive.Create(member)
		_, _ = w.Write(data)
	}
	_ = archive.Close()
	path := filepath.Join(t.TempDir(), "packed")
	if err := os.WriteFile(path, body.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return content.Artifact{
		Name: name, Path: path, Size: int64(body.Len()), SHA256: fmt.Sprintf("%x", sha256.Sum256(body.Bytes())),
		Requires: requires, Place: &content.Placement{Format: content.FormatZip},
	}
}

func expectNeeds(t *testing.T, component content.Component, want string) {
	t.Helper()
	dir := t.TempDir()
	needs, err := hostlibs.Needs(t.Context(), &component, []string{content.ArchX86, content.ArchARM}, func(ctx context.Context, a content.Artifact) ([]hostlibs.Binary, error) {
		found, err := Take(ctx, dir, a, func() (string, error) { return a.Path, nil })
		return found.Binaries, err
	})
	if got := fmt.Sprint(needs); err != nil || got != want {
		t.Fatalf("got %s, %v\nwant %s", got, err, want)
	}
}

func TestWheelsNeedWhatTheyAndTheirDependenciesLack(t *testing.T) {
	expectNeeds(t, content.Component{Kind: content.KindWheel, Artifacts: []content.Artifact{
		pack(t, "boost", members{"boost/lib.so": elftest.X86("lib.so", "libgomp.so.1", "libc.so.6"), "boost/arm.so": elftest.Library(elf.EM_AARCH64, "arm.so", "libatomic.so.1")}),
		pack(t, "torch", members{"torch/core.so": elftest.X86("libcore.so", "libgomp.so.1", "libcuda.so.1"), "torch/libgomp-a34b.so.1": elftest.X86("libgomp.so.1")}),
		pack(t, "numba", members{"numba/np/ufunc/omppool.cpython-311.so": elftest.X86("", "libgomp.so.1.0.0")}),
		pack(t, "vision", members{"vision/ops.so": elftest.X86("ops.so", "libcore.so", "libpython3.11.so.1.0"), "data/cut.so": elftest.X86("x", "libx.so")[:100], "text.so": []byte("x")}, "torch"),
	}}, "[{libcuda.so.1 x86_64 [torch] true} {libgomp.so.1 x86_64 [boost] false} {libatomic.so.1 aarch64 [boost] false}]")
}

func TestAJDKNeedsOnlyWhatAHeadlessClusterLoads(t *testing.T) {
	expectNeeds(t, content.Component{Kind: content.KindJDK, Name: "jdk", Artifacts: []content.Artifact{
		pack(t, "openjdk", members{"jdk/bin/java": elftest.X86("", "libjli.so"), "jdk/lib/libawt_xawt.so": elftest.X86("libawt_xawt.so", "libX11.so.6")}),
		pack(t, "support", members{"lib/libjli.so": elftest.X86("libjli.so", "libz.so.1")}),
	}}, "[{libz.so.1 x86_64 [jdk] false}]")
}

func TestARuntimesUnversionedLinkIsNotAskedOfHosts(t *testing.T) {
	artifacts := []content.Artifact{
		pack(t, "python", members{"lib/python3.9/lib-dynload/_sqlite3.cpython-39.so": elftest.X86("", "libsqlite3.so")}, "libsqlite"),
		pack(t, "libsqlite", members{"lib/libsqlite3.so.3.50.4": elftest.X86("libsqlite3.so.0", "libz.so.1")}),
	}
	expectNeeds(t, content.Component{Kind: content.KindPython, Name: "python", Artifacts: artifacts}, "[{libz.so.1 x86_64 [python] false}]")
	// A wheel cannot hold a link.
	expectNeeds(t, content.Component{Kind: content.KindWheel, Artifacts: artifacts}, "[{libsqlite3.so x86_64 [python] false} {libz.so.1 x86_64 [libsqlite] false}]")
}

func TestALibraryThatIsNotInstalledSuppliesNothing(t *testing.T) {
	jdk := pack(t, "openjdk", members{"bin/java": elftest.X86("", "libz.so.1"), "demo/libz.so.1": elftest.X86("libz.so.1")})
	jdk.Place.Skip = []string{"demo"}
	expectNeeds(t, content.Component{Kind: content.KindJDK, Name: "jdk", Artifacts: []content.Artifact{jdk}}, "[{libz.so.1 x86_64 [jdk] false}]")
}
