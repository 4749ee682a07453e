package files

import (
	"os"
	"strings"
	"testing"

	"ferry/test/harness"
)

func TestInitNamesTheSchemaThatItWrites(t *testing.T) {
	for program, name := range map[string]string{"ferry-bundle": "bundle", "ferry-install": "cluster"} {
		f := newFolder(t)
		harness.Run(t, harness.Command(t, f.dir, program, "init")).Expect(0, "Next")
		first, _, _ := strings.Cut(f.read(name+".toml"), "\n")
		printed := harness.Run(t, harness.Command(t, f.dir, program, "schema")).Expect(0, name+".toml").Stdout
		if f.read(strings.TrimPrefix(first, "#:schema ")) != printed {
			t.Errorf("%q does not name what '%s schema' prints", first, program)
		}
	}
}

func TestInitFromStandardInput(t *testing.T) {
	f := newFolder(t)
	initFrom := func(list string) harness.Result {
		cmd := harness.Command(t, f.dir, "ferry-install", "init", "-")
		cmd.Stdin = strings.NewReader(list)
		return harness.Run(t, cmd)
	}
	initFrom("a wroker\nb\nc[9-1]\n").Expect(2, "standard input:1:", "standard input:3:")
	if left, _ := os.ReadDir(f.dir); len(left) > 0 {
		t.Errorf("a bad list left %v", left)
	}
	f.write("cluster.schema.json", "ours")
	initFrom("node[01-09]\n").Expect(0, "node[02-09]", "chosen")
	written := f.read("cluster.toml")
	initFrom("other\n").Expect(2, "exists already")
	if f.read("cluster.toml") != written || f.read("cluster.schema.json") != "ours" {
		t.Error("init replaced a file")
	}
}

func TestInitTakesInAFaultyFileAndSaysSo(t *testing.T) {
	f := newFolder(t)
	f.write("requirements.txt", "pyspark==3.5.1\npandas=2\n")
	harness.Bundle(t, f.dir, "init").Expect(0, "from requirements.txt", "Spark is 3.5.1", "requirements.txt:2:")
}

func TestInitSaysWhatItDidNotFindAndHowToStartAfresh(t *testing.T) {
	f := newFolder(t)
	harness.Bundle(t, f.dir, "init").Expect(0, "no requirements.txt", "no pom.xml")
	harness.Bundle(t, f.dir, "init", "--registries-only").Expect(2, "exists already", "delete it")
}

func TestInitWarnsOfAScalaThatTheRegistriesLack(t *testing.T) {
	for scala, warns := range map[string]bool{"2.12": false, "2.13": true} {
		f := newFolder(t)
		f.write("pom.xml", `<project><groupId>g</groupId><artifactId>a</artifactId><version>1</version><dependencies><dependency>
			<groupId>org.apache.spark</groupId><artifactId>spark-sql_`+scala+`</artifactId><version>3.5.7</version></dependency></dependencies></project>`)
		if said := harness.Bundle(t, f.dir, "init", "--registries-only").OK().Stderr; strings.Contains(said, `source = "apache"`) != warns {
			t.Errorf("Scala %s: %s", scala, said)
		}
	}
}
