// Package pypi pins wheels for a target, and Apache's pyspark sdist as a source of Spark.
//
// uv does the resolving, but never meets the outside: it asks a loopback index (gateway.go), which
// offers for each release only the wheel that would be bundled, with that wheel's own metadata.
// Ferry thereby keeps the credentials, the choice of files and the downloads to itself.
package pypi

import (
	"context"
	"strings"

	"github.com/package-url/packageurl-go"

	"ferry/fetch"
	"ferry/fetch/pypi/index"
	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/manifest"
)

// sparkLayout turns the sdist into the layout of Apache's tarball.
var sparkLayout = content.Placement{Format: content.FormatTarGz, Strip: 1, Move: []content.Move{
	{From: "deps/jars", To: "jars"},
	{From: "deps/bin", To: "bin"},
	{From: "deps/sbin", To: "sbin"},
	{From: "deps/examples", To: "examples/src/main/python"},
	{From: "deps/data", To: "data"},
	{From: "deps/licenses", To: "licenses"},
	{From: "lib", To: "python/lib"},
	{From: "pyspark", To: "python/pyspark"},
	{From: "pyspark.egg-info", To: "python/pyspark.egg-info"},
}}

// Spark pins the pyspark sdist, which Apache cuts from the same build as its tarball.
func Spark(ctx context.Context, client *fetch.Client, m *manifest.Manifest) (content.Component, error) {
	client = Client(client)
	version := string(m.Spark.Version)
	indexes, err := chooseIndexes(client, m)
	if err != nil {
		return content.Component{}, err
	}
	listed, err := findSdist(ctx, client, m, indexes)
	if err != nil {
		return content.Component{}, err
	}
	layout := sparkLayout
	artifact := content.Artifact{
		Kind: content.KindSpark, Name: "pyspark", Version: version, File: listed.Name, URL: listed.URL,
		PURL: purl("pyspark", pythonSpelling(version)), License: "Apache-2.0", Place: &layout,
	}
	if _, err := client.Pin(ctx, &artifact, listed.Digest); err != nil {
		return content.Component{}, err
	}
	artifact.URL = client.Conceal(artifact.URL, artifact.SHA256)
	spark := content.Component{Kind: content.KindSpark, Name: "spark", Version: version, Source: manifest.SourcePyPI, Artifacts: []content.Artifact{artifact}}
	facts, err := readSpark(ctx, client, &spark)
	if spark.Scala = facts.Scala; err == nil && m.Spark.Scala != "" && string(m.Spark.Scala) != spark.Scala {
		err = m.TOML.Errorf("spark.scala", "%w", fetch.Unavailable(fault.Input("pyspark %s is built for Scala %s only", version, spark.Scala))).
			Fix(`remove scala, or use source = "apache"`)
	}
	return spark, err
}

func findSdist(ctx context.Context, client *fetch.Client, m *manifest.Manifest, indexes []index.Index) (index.File, error) {
	version := string(m.Spark.Version)
	var series []string
	for _, source := range indexes {
		files, _, err := source.Files(ctx, client, "pyspark", func(name string) bool {
			return strings.HasPrefix(name, "pyspark-"+manifest.Series(version, 2)+".") && strings.HasSuffix(name, ".tar.gz")
		})
		if err != nil {
			return index.File{}, err
		}
		for _, file := range files {
			listed := strings.TrimSuffix(strings.TrimPrefix(file.Name, "pyspark-"), ".tar.gz")
			if listed == pythonSpelling(version) {
				return file, nil
			}
			series = append(series, listed)
		}
	}
	failure := m.TOML.Errorf("spark.version", "pyspark %s: %w in %s", version, fetch.ErrNotFound, describeIndexes(indexes))
	if len(series) == 0 {
		return index.File{}, failure.Fix("check the version and the index")
	}
	return index.File{}, failure.Fix("choose one of %s", strings.Join(series, ", "))
}

// pythonSpelling returns a Spark version as pyspark has it: 4.0.0-preview2 is 4.0.0.dev2.
func pythonSpelling(version string) string { return strings.Replace(version, "-preview", ".dev", 1) }

func purl(name, version string) string {
	return packageurl.NewPackageURL(packageurl.TypePyPi, "", name, version, nil, "").ToString()
}

func describeIndexes(indexes []index.Index) string {
	addresses := make([]string, len(indexes))
	for i, source := range indexes {
		addresses[i] = string(source)
	}
	return strings.Join(addresses, " or ")
}
