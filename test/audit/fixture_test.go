// Package audit tests the commands for auditors and registries: sbom, inspect --why, diff, report and push.
package audit

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ferry/internal/archive/archivetest"
	"ferry/internal/census"
	"ferry/internal/content"
	"ferry/internal/sbom"
	"ferry/internal/sbom/jars"
	"ferry/test/harness"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func decode[T any](text string) (value T) {
	check(json.Unmarshal([]byte(text), &value))
	return value
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t *testing.T, text string, phrases ...string) {
	t.Helper()
	words := strings.Join(strings.Fields(text), " ")
	for _, phrase := range phrases {
		if !strings.Contains(words, phrase) {
			t.Errorf("no %q in:\n%.4000s", phrase, text)
		}
	}
}

// jarOf takes names and texts in turn.
func jarOf(files ...string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for i := 0; i < len(files); i += 2 {
		must(io.WriteString(must(archive.Create(files[i])), files[i+1]))
	}
	check(archive.Close())
	return packed.String()
}

// tarballOf takes names and texts in turn.
func tarballOf(files ...string) []byte {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	for i := 0; i < len(files); i += 2 {
		check(archive.WriteHeader(&tar.Header{Name: files[i], Size: int64(len(files[i+1]))}))
		must(io.WriteString(archive, files[i+1]))
	}
	check(archive.Close())
	check(compressor.Close())
	return packed.Bytes()
}

var engineJar = jarOf(
	"META-INF/maven/org.example/engine/pom.properties", "groupId=org.example\r\nartifactId=engine\r\nversion=3.0\r\n",
	"META-INF/maven/org.example/engine/pom.xml", "<project><licenses><license><name>Apache License,\n Version 2.0</name></license></licenses></project>",
	"META-INF/maven/org.example/logging/pom.properties", "groupId=org.example\nartifactId=logging\nversion=2.14\n")

type site struct {
	*archivetest.Site
	t *testing.T
}

func newSite(t *testing.T) site { return site{archivetest.New(t), t} }

func (s site) wheel(name, version, license string, requires ...string) content.Artifact {
	a := s.Artifact(content.KindWheel, name, []byte(name+version))
	a.Version, a.File, a.License, a.Requires = version, fmt.Sprintf("%s-%s-py3-none-any.whl", name, version), license, requires
	a.PURL = "pkg:pypi/" + name + "@" + version
	return a
}

// release has an installer, a Spark with two jars, and wheels of which the manifest asked for frames.
func (s site) release(more ...content.Artifact) content.Release {
	spark := s.Artifact(content.KindSpark, "spark", tarballOf("spark/jars/engine-3.0.jar", engineJar, "spark/jars/bare_2.12-1.5.jar", jarOf()))
	spark.File, spark.Place = "spark.tgz", &content.Placement{Format: content.FormatTarGz, Strip: 1}
	release := archivetest.Release(append([]content.Artifact{
		s.Artifact(content.KindInstaller, "ferry-install", archivetest.Noise(1, 600_000)), spark,
		s.wheel("frames", "2.0", "BSD-3-Clause", "dates", "arrays"), s.wheel("arrays", "1.26", "MIT License"),
		s.wheel("dates", "2.9", "Dual License", "tiny-helper"), s.wheel("tiny-helper", "1.0", "", "arrays", "dates"),
	}, more...)...)
	release.Find(content.KindWheel).Requested = []string{"frames"}
	return release
}

func (s site) withSBOM(release content.Release) content.Release {
	scan := func(ctx context.Context, a content.Artifact) ([]jars.Jar, error) {
		found, err := census.Take(ctx, s.Path("census"), a, func() (string, error) { return s.Path(a.SHA256), nil })
		return found.Jars, err
	}
	release.Components = append(release.Components, must(sbom.Build(s.t.Context(), &release, scan, func(_ context.Context, piece io.Reader) (string, error) {
		return s.Artifact(content.KindSBOM, "", must(io.ReadAll(piece))).SHA256, nil
	})))
	return release
}

func (s site) build(name string, release content.Release) { s.Build(name, s.withSBOM(release)) }

func (s site) run(args ...string) harness.Result { return harness.Install(s.t, s.Dir, args...) }

func (s site) trusting(args ...string) harness.Result {
	return s.run(append(args, "--trust", s.Policy.Signers)...)
}

func (s site) read(name string) string { return string(must(os.ReadFile(s.Path(name)))) }

func (s site) write(name, text string) { check(os.WriteFile(s.Path(name), []byte(text), 0o600)) }

// damage changes the first byte of some text in a file.
func (s site) damage(name, text string) {
	s.write(name, strings.Replace(s.read(name), text, "?"+text[1:], 1))
}
