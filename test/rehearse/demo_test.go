package rehearse_test

import (
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"ferry/internal/archive"
	"ferry/internal/content"
	"ferry/test/harness"
)

// buildFrom builds a manifest from the package registries.
func (f *fixture) buildFrom(manifest string) string {
	f.t.Helper()
	harness.Binary(f.t, "ferry-install-linux-amd64")
	harness.Binary(f.t, "ferry-install-linux-arm64")
	f.must(os.WriteFile(f.Path("bundle.toml"), []byte(strings.Replace(manifest, content.ArchX86, thisArch, 1)), 0o644))
	harness.Bundle(f.t, f.Dir, "build", "--key", f.Key, "-o", "built.tar").OK()
	return f.Path("built.tar")
}

// without signs a copy of a bundle that lacks one package.
func (f *fixture) without(path, name string) string {
	bundle, err := archive.Open(path)
	f.must(err)
	defer bundle.Close()
	f.release = bundle.Release
	f.release.Components = slices.DeleteFunc(f.release.Components, func(c content.Component) bool { return c.Kind == content.KindSBOM })
	for i, component := range f.release.Components {
		f.release.Components[i].Artifacts = slices.DeleteFunc(component.Artifacts, func(a content.Artifact) bool { return a.Name == name })
	}
	for _, artifact := range f.release.Artifacts() {
		blob, err := bundle.Blob(artifact.SHA256)
		f.must(err)
		data, err := io.ReadAll(blob)
		f.must(err)
		f.Artifact(artifact.Kind, artifact.Name, data)
	}
	return f.build()
}

func TestRealWheelsWithAndWithoutADependency(t *testing.T) {
	f := newFixture(t)
	bundle := f.buildFrom(`
name = "wheels"
version = "1"
[target]
arch = ["x86_64"]
[python]
version = "3.11"
source = ["conda-forge", "standalone"]
packages = ["python-dateutil==2.9.0.post0", "PyYAML"]
`)
	f.rehearse(bundle).Expect(0, "imported dateutil", "imported yaml")
	f.rehearse(f.without(bundle, "six")).Expect(1, "python-dateutil -> six")
}
