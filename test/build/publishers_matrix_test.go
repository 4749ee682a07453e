//go:build matrix

package build

import (
	"archive/tar"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/gzip"

	"ferry/fetch"
	"ferry/fetch/fetchtest"
	"ferry/internal/content"
	"ferry/internal/unpack"
	"ferry/manifest"
	"ferry/test/harness"
)

// The JDK is 8 because conda-forge builds only that one as a folder that needs no other package.
const registryStack = `
jdk = {version = "8", source = "conda-forge"}
spark = {version = "3.5.7", source = "pypi"}
hadoop = {version = "3.3.6", source = "maven"}
python = {version = "3.11", source = "conda-forge"}
`

// TestPublishersTarballsRun packs real software from the registries as its publishers lay it out.
func TestPublishersTarballsRun(t *testing.T) {
	harness.NeedTool(t, "micromamba")
	p := newProject(t)
	p.write("registries.toml", registryStack)
	harness.Bundle(t, p.dir, "lock", "-f", "registries.toml").OK()
	lock, err := manifest.ReadLock(filepath.Join(p.dir, "registries.lock"))
	p.must(err)

	publisher := fetchtest.NewPublisher(t)
	p.write("bundle.toml", p.publishers(publisher,
		p.repack(lock.Find(content.KindJDK), "jdk8u472-b08"), p.repack(lock.Find(content.KindSpark), "spark-3.5.7-bin-hadoop3"),
		p.repack(lock.Find(content.KindHadoop), "hadoop-3.3.6"), p.repack(lock.Find(content.KindPython), "python")))
	p.build().OK()
	p.verify("--publisher-key", publisher.Fingerprint).Expect(0, "authenticated")
	t.Log(harness.LocalCluster(t, p.dir)("apply", "out.tar", "--trust", "allowed_signers").Expect(0, "Pi").Stdout)
}

// repack returns a component as a tarball with one folder at its top.
func (p *project) repack(component *content.Component, top string) []byte {
	client, err := fetch.NewClient(fetch.Options{})
	p.must(err)
	dir := p.t.TempDir()
	folder := filepath.Join(dir, top)
	p.must(os.Mkdir(folder, 0o755))
	root, err := os.OpenRoot(folder)
	p.must(err)
	defer root.Close()
	for _, a := range component.For(content.ArchX86) {
		cached, err := client.Artifact(p.t.Context(), a)
		p.must(err)
		file, err := os.Open(cached.Path)
		p.must(err)
		p.must(errors.Join(unpack.Place(p.t.Context(), unpack.Folder{Root: root, FinalPath: folder}, a, file), file.Close()))
	}
	var packed bytes.Buffer
	compressed, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	p.must(err)
	members := tar.NewWriter(compressed)
	p.must(errors.Join(members.AddFS(os.DirFS(dir)), members.Close(), compressed.Close()))
	p.must(os.RemoveAll(folder))
	return packed.Bytes()
}
