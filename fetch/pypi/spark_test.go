package pypi

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ferry/fetch"
	"ferry/fetch/pypi/indextest"
	"ferry/internal/unpack"
	"ferry/manifest"
)

func pyspark(version string) indextest.File {
	return indextest.Sdist("pyspark-"+version, map[string]string{
		"deps/jars/scala-library-2.12.18.jar": "", "lib/py4j-0.10.9.7-src.zip": "",
		"pyspark.egg-info/requires.txt": "py4j==0.10.9.7\n\n[pandas_on_spark]\npandas>=1.0.5\n\n[sql:python_version < \"3\"]\nabsent\n",
	})
}

func TestSparkConstrainsTheSolution(t *testing.T) {
	s, server := newSite(t, indextest.Behaviour{}, pyspark("3.5.3"), pyspark("4.0.0"), wheel("py4j-0.10.9.9"), wheel("pandas-2.2"),
		wheel("delta-3.3", "pyspark>=3.5.3,<3.6", "py4j"), wheel("delta-4.0", "pyspark>=4"), wheel("koala-1", "pyspark[pandas-on-spark,sql]"))
	s.spark = "3.5.3"
	s.require("delta", "pyspark").expect("delta-3.3")
	s.require("koala").expect("koala-1", "pandas-2.2")
	if got := s.artifact("koala").Requires; !slices.Equal(got, []string{"pandas"}) {
		t.Errorf("koala requires %q", got)
	}
	s.require("pyspark==4.0.0").expectFailure("pyspark 3.5.3 comes with the bundled Spark", "spark.version")
	s.require("delta>=4").expectFailure("delta", "pyspark>=4", "pyspark 3.5.3 comes with the bundled Spark")
	if requests := strings.Join(server.Requests(), " "); strings.Contains(requests, "py4j") || strings.Contains(requests, "pyspark-4") {
		t.Errorf("requests were %s", requests)
	}
	s.spark = ""
	s.require("delta").expectFailure("add a [spark] section")
}

func TestCeilings(t *testing.T) {
	s := siteWith(t, pyspark("3.3.2"), pyspark("3.5.3"), pyspark("4.1.0"), wheel("setuptools-80"), wheel("pyarrow-25"), wheel("pyarrow-26"),
		wheel("numpy-1.26"), wheel("numpy-2.3"), wheel("pandas-1.5", "numpy"), wheel("pandas-2.3", "numpy"), wheel("pandas-3.0", "numpy"))
	s.spark = "3.3.2"
	s.require("pandas").expect("numpy-1.26", "pandas-1.5")
	s.spark, s.python = "3.5.3", "3.12.1"
	s.require("pandas", "pyarrow").expect("numpy-1.26", "pandas-2.3", "pyarrow-25", "setuptools-80").expectSaid("numpy>=1.15,<2", "pandas>=1.0.5,<3", "setuptools")
	s.require("numpy>=2").expectFailure("Spark 3.5.3 asks for numpy>=1.15,<2", `add "numpy" to python.ignore_ceilings`)
	s.resolve("packages = 'pandas'\nignore_ceilings = ['NumPy', 'setuptools']").expect("numpy-2.3", "pandas-2.3")
	s.spark = "4.1.0"
	s.require("pandas", "pyarrow").expect("numpy-2.3", "pandas-2.3", "pyarrow-26")
	s.spark = ""
	s.require("numpy<2", "pyarrow").expect("numpy-1.26", "pyarrow-25")
	s.require("pandas<2").expect("numpy-1.26", "pandas-1.5")
}

func loadSpark(t *testing.T, text string) *manifest.Manifest {
	path := filepath.Join(t.TempDir(), "bundle.toml")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	m, err := manifest.Load(path)
	must(t, err)
	return m
}

func TestSparkThatTheIndexLacksLeavesOtherSourcesTheirTurn(t *testing.T) {
	server := indextest.Serve(t, indextest.Behaviour{}, pyspark("3.5.3"))
	client := (&site{t: t, cache: t.TempDir()}).client()
	for keys, phrase := range map[string]string{"version = '3.5.4'": "choose one of 3.5.3", "version = '3.5.3'\nscala = '2.13'": "Scala 2.12 only"} {
		_, err := Spark(t.Context(), client, loadSpark(t, "[python]\nversion = '3.11'\nindex = '"+server.URL+"'\n[spark]\n"+keys))
		if !errors.Is(err, fetch.ErrUnavailable) {
			t.Fatalf("%s: %v", keys, err)
		}
		contains(t, err.Error(), "bundle.toml:", phrase)
	}
}

func TestRealSparkIsLaidOutLikeTheTarball(t *testing.T) {
	client := realSite(t).client()
	spark, err := Spark(t.Context(), client, loadSpark(t, "[spark]\nversion = '3.5.5'"))
	must(t, err)
	if spark.Scala != "2.12" {
		t.Errorf("Scala is %q", spark.Scala)
	}
	file, err := client.Artifact(t.Context(), spark.Artifacts[0])
	must(t, err)
	blob, err := os.Open(file.Path)
	must(t, err)
	defer blob.Close()
	root, err := os.OpenRoot(t.TempDir())
	must(t, err)
	defer root.Close()
	must(t, unpack.Place(t.Context(), unpack.Folder{Root: root, FinalPath: root.Name()}, spark.Artifacts[0], blob))
	for _, path := range []string{
		"jars/spark-core_2.12-3.5.5.jar", "bin/spark-submit", "sbin/spark-config.sh", "examples/src/main/python/pi.py",
		"python/lib/pyspark.zip", "python/lib/py4j-0.10.9.7-src.zip", "python/pyspark/shell.py", "python/pyspark.egg-info/PKG-INFO",
	} {
		if _, err := root.Stat(path); err != nil {
			t.Error(err)
		}
	}
}

func TestPinnedSparkIsDownloadedAgainWithTheLogin(t *testing.T) {
	s, server := newSite(t, indextest.Behaviour{Login: "builder:sesame"}, pyspark("3.5.3"), wheel("app-1"))
	s.section = "index = '" + strings.Replace(server.URL, "//", "//builder:sesame@", 1) + "'\n"
	elsewhere := &site{t: t, cache: t.TempDir()}
	spark, err := Spark(t.Context(), elsewhere.client(), loadSpark(t, "[spark]\nversion = '3.5.3'\n[python]\nversion = '3.11'\n"+s.section))
	must(t, err)
	s.request.Spark = &spark
	s.require("app").expect("app-1")
}
