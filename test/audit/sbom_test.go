package audit

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	cdx "github.com/CycloneDX/cyclonedx-go"
	"github.com/package-url/packageurl-go"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"ferry/internal/archive/archivetest"
	"ferry/internal/content"
	"ferry/test/harness"
)

// schema is CycloneDX's own, from the module of its Go library.
var schema = sync.OnceValue(func() *jsonschema.Schema {
	module := must(exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/CycloneDX/cyclonedx-go").Output())
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	const base = "http://cyclonedx.org/schema/"
	for _, pattern := range []string{"bom-1.6.schema*.json", "spdx.schema*.json", "jsf-0.82.schema*.json"} {
		text := must(os.ReadFile(must(filepath.Glob(filepath.Join(strings.TrimSpace(string(module)), "schema", pattern)))[0]))
		check(compiler.AddResource(base+strings.Replace(pattern, "*", "", 1), must(jsonschema.UnmarshalJSON(strings.NewReader(string(text))))))
	}
	return compiler.MustCompile(base + "bom-1.6.schema.json")
})

func validate(document string) error {
	return schema().Validate(must(jsonschema.UnmarshalJSON(strings.NewReader(document))))
}

// parseSBOM checks the schema, the purls and that edges join listed components. It returns
// components by name, and edges as "from > to".
func parseSBOM(t *testing.T, document string) (map[string]cdx.Component, map[string]bool) {
	t.Helper()
	if err := validate(document); err != nil {
		t.Fatal(err)
	}
	bom := decode[cdx.BOM](document)
	components, edges, names := map[string]cdx.Component{}, map[string]bool{}, map[string]string{}
	for _, c := range append(*bom.Components, *bom.Metadata.Component) {
		if _, err := packageurl.FromString(c.PackageURL); c.PackageURL != "" && err != nil || names[c.BOMRef] != "" {
			t.Errorf("%s repeats a bom-ref or has a bad purl: %v", c.BOMRef, err)
		}
		components[c.Name], names[c.BOMRef] = c, c.Name
	}
	for _, d := range *bom.Dependencies {
		for _, to := range *d.Dependencies {
			if names[d.Ref] == "" || names[to] == "" {
				t.Errorf("the edge from %s to %s dangles", d.Ref, to)
			}
			edges[names[d.Ref]+" > "+names[to]] = true
		}
	}
	return components, edges
}

func TestSBOM(t *testing.T) {
	s := newSite(t)
	s.build("a.tar", s.release())
	document := s.trusting("sbom", "a.tar").OK().Stdout
	components, edges := parseSBOM(t, document)
	equal(t, "edges", edges, map[string]bool{
		"sample > ferry-install": true, "sample > spark": true, "sample > frames": true,
		"frames > dates": true, "frames > arrays": true, "dates > tiny-helper": true, "tiny-helper > arrays": true, "tiny-helper > dates": true,
		"spark > engine": true, "spark > bare_2.12": true, "engine > logging": true,
	})
	for name, purl := range map[string]string{
		"frames": "pkg:pypi/frames@2.0", "engine": "pkg:maven/org.example/engine@3.0",
		"logging": "pkg:maven/org.example/logging@2.14", "bare_2.12": "pkg:generic/bare_2.12@1.5",
	} {
		equal(t, "purl", components[name].PackageURL, purl)
	}
	for name, data := range map[string]string{"frames": "frames2.0", "engine": engineJar} {
		equal(t, "hash", (*components[name].Hashes)[0].Value, fmt.Sprintf("%x", sha256.Sum256([]byte(data))))
	}
	equal(t, "licence", *components["engine"].Licenses, cdx.Licenses{{Expression: "Apache-2.0"}})
	equal(t, "licence", *components["dates"].Licenses, cdx.Licenses{{License: &cdx.License{Name: "Dual License"}}})
	if validate(strings.Replace(document, `"library"`, `"other"`, 1)) == nil {
		t.Error("the schema accepts an unknown type")
	}

	harness.Bundle(t, s.Dir, "sbom", "a.tar", "--trust", s.Policy.Signers, "-o", "a.json").OK()
	equal(t, "file", s.read("a.json"), document)
	s.trusting("sbom", "a.tar", "-o", "./a.tar").Expect(2, "would replace")
}

func TestSBOMIsSigned(t *testing.T) {
	s := newSite(t)
	s.build("a.tar", s.release())
	s.run("sbom", "a.tar", "--trust", archivetest.New(t).Policy.Signers).Expect(3, "no trusted key")
	s.damage("a.tar", "pkg:maven/org.example/logging")
	s.trusting("sbom", "a.tar", "-o", "a.json").Expect(3, "altered")
	if _, err := os.Stat(s.Path("a.json")); err == nil {
		t.Error("a damaged SBOM was written")
	}
}

func TestOneMoreWheelChangesOneValidPiece(t *testing.T) {
	s := newSite(t)
	var wheels []content.Artifact
	for i := range 600 {
		wheels = append(wheels, s.wheel(fmt.Sprint("wheel", i), "1", "MIT"))
	}
	known := map[string]bool{}
	before := s.withSBOM(s.release(wheels...))
	for _, piece := range before.Find(content.KindSBOM).Artifacts {
		known[piece.SHA256] = true
	}
	after := s.release(append([]content.Artifact{s.wheel("extra", "1", "MIT")}, wheels...)...)
	after.Version = "2"
	after = s.withSBOM(after)
	changed := 0
	for _, piece := range after.Find(content.KindSBOM).Artifacts {
		if !known[piece.SHA256] {
			changed++
			check(validate(s.read(piece.SHA256)))
		}
	}
	if changed != 1 || len(known) < 7 {
		t.Errorf("%d of %d pieces changed", changed, len(known))
	}
}

func TestSBOMOfOnePackageWithManyFiles(t *testing.T) {
	harness.Slow(t)
	s := newSite(t)
	file := s.Artifact(content.KindFile, "models", nil)
	files := []content.Artifact{file, file}
	for i := range 22_000 {
		file.File = fmt.Sprint("models/", i)
		files = append(files, file)
	}
	s.build("a.tar", archivetest.Release(files...))
	equal(t, "components", strings.Count(s.trusting("sbom", "a.tar").OK().Stdout, `"type":"file"`), 22_001)
}

func TestWhy(t *testing.T) {
	s := newSite(t)
	s.build("a.tar", s.release())
	for query, want := range map[string]string{
		"frames":      "frames 2.0 (wheel)\n  the manifest -> frames\n",
		"Tiny_Helper": "tiny-helper 1.0 (wheel)\n  the manifest -> frames -> dates -> tiny-helper\n",
		"arrays-1.26-py3-none-any.whl": "arrays 1.26 (wheel)\n  the manifest -> frames -> arrays\n" +
			"  the manifest -> frames -> dates -> tiny-helper -> arrays\n",
		"org.example:engine": "org.example:engine 3.0 (jar)\n  spark/jars/engine-3.0.jar inside spark.tgz\n",
		"logging":            "org.example:logging 2.14 (jar)\n  shaded into spark/jars/engine-3.0.jar inside spark.tgz\n",
	} {
		equal(t, query, s.run("inspect", "a.tar", "--why", query).OK().Stdout, want)
	}
	answer := decode[struct{ Why []struct{ Chains [][]string } }](s.run("inspect", "a.tar", "--why", "dates", "--json").OK().Stdout)
	equal(t, "chains", answer.Why[0].Chains, [][]string{{"frames", "dates"}})
	s.run("inspect", "a.tar", "--why", "framez").Expect(2, `did you mean "frames"?`)
}

func TestInspectFindsWhatIsInsideArchives(t *testing.T) {
	s := newSite(t)
	s.build("a.tar", s.release(s.wheel("log", "1", ""), s.wheel("log-viewer", "2", "")))
	const shaded = "shaded into spark/jars/engine-3.0.jar inside spark.tgz"
	_, others, _ := strings.Cut(s.run("inspect", "a.tar", "--why", "log").Expect(0, "log 1 (wheel)\n").Stdout, "\n\n")
	equal(t, "beside an exact name", others, "With \"log\" in the name:\nlog-viewer 2 (wheel)\norg.example:logging 2.14 (jar)\n  "+shaded+"\n")
	equal(t, "without one", s.run("inspect", "a.tar", "--why", "BARE").OK().Stdout,
		"With \"BARE\" in the name:\nbare_2.12 1.5 (jar)\n  spark/jars/bare_2.12-1.5.jar inside spark.tgz\n")
	answer := decode[struct{ Why, Others []struct{ Name string } }](s.run("inspect", "a.tar", "--why", "log", "--json").OK().Stdout)
	equal(t, "as JSON", fmt.Sprint(answer), "{[{log}] [{log-viewer} {org.example:logging}]}")

	contains(t, s.run("inspect", "a.tar", "--all").OK().Stdout, "log-1-py3-none-any.whl", "jar org.example:logging 2.14 "+shaded)
	equal(t, "a jar among the artifacts", strings.Contains(s.run("inspect", "a.tar", "--all", "--json").OK().Stdout, "engine"), false)
}
