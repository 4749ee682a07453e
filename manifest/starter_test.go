package manifest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func pomWith(scala, spark string) string {
	return `<project><groupId>g</groupId><artifactId>a</artifactId><version>1</version>
<properties><scala>` + scala + `</scala><spark>` + spark + `</spark></properties>
<dependencies><dependency><groupId>org.apache.spark</groupId><artifactId>spark-sql_${scala}</artifactId><version>${spark}</version></dependency></dependencies></project>`
}

func loadStarter(t *testing.T, files map[string]string, registriesOnly bool) *Manifest {
	t.Helper()
	dir := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, text := range files {
		write(name, text)
	}
	text, err := NewStarter(dir).Text(registriesOnly)
	if err != nil {
		t.Fatal(err)
	}
	write("bundle.toml", text)
	m, err := Load(filepath.Join(dir, "bundle.toml"))
	if err != nil || m.CheckStack(m.Stack()) != nil {
		t.Fatalf("%v, or versions that do not go together:\n%s", err, text)
	}
	return m
}

func TestStarterListsPublishersFirst(t *testing.T) {
	for registriesOnly, want := range map[bool]string{
		false: "[temurin conda-forge] [apache pypi] [apache maven] [standalone conda-forge]",
		true:  "[conda-forge] [pypi] [maven] [conda-forge]",
	} {
		m := loadStarter(t, nil, registriesOnly)
		if got := fmt.Sprint(m.JDK.Source, m.Spark.Source, m.Hadoop.Source, m.Python.Source); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestStarterSuitsTheFolder(t *testing.T) {
	const avro = "[org.apache.spark:spark-avro_2.12:3.5.7]"
	const project = "[project]\nname = 'p'\ndependencies = ['PySpark==4.0.1']"
	for want, files := range map[string]map[string]string{
		"{17 3.5.7  3.3.6 3.11} [numpy pandas pyarrow] [] " + avro + " []":                       {"pyproject.toml": "[tool.ruff]"},
		"{17 3.5.7  3.3.6 3.11} [] [requirements.txt] " + avro + " []":                           {"requirements.txt": "pyspark>=3", "pyproject.toml": project},
		"{17 4.0.1  3.4.1 3.11} [] [pyproject.toml] [org.apache.spark:spark-avro_2.13:4.0.1] []": {"pyproject.toml": project},
		"{17 3.3.4  3.3.6 3.10} [] [requirements.txt] [] [pom.xml]":                              {"requirements.txt": "pyspark==3.3.4", "pom.xml": pomWith("2.12", "3.5.1")},
		"{17 3.5.1 2.13 3.3.6 3.11} [numpy pandas pyarrow] [] [] [pom.xml]":                      {"pom.xml": pomWith("2.13", "3.5.1")},
		"{17 3.5.7  3.3.6 3.11} [numpy pandas pyarrow] [] [] [pom.xml]":                          {"pom.xml": pomWith("2.11", "2.4.8")},
	} {
		m := loadStarter(t, files, false)
		if got := fmt.Sprint(m.Stack(), m.Python.Packages, m.Python.Requirements, m.Maven.Packages, m.Maven.Projects); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
