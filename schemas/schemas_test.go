package schemas

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"ferry/hosts"
	"ferry/manifest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func compile(s Schema) *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource(s.File(), must(jsonschema.UnmarshalJSON(strings.NewReader(s.JSON)))); err != nil {
		panic(err)
	}
	return compiler.MustCompile(s.File())
}

var compiled = map[string]*jsonschema.Schema{Bundle.Name: compile(Bundle), Cluster.Name: compile(Cluster)}

func decode(t *testing.T, text string) map[string]any {
	t.Helper()
	document := map[string]any{}
	if err := toml.Unmarshal([]byte(text), &document); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return document
}

func TestStartersValidateWithEveryCommentedKey(t *testing.T) {
	commented := regexp.MustCompile(`(?m)^# (\[|\S+ = )`)
	for name, text := range map[string]string{
		Bundle.Name:  must(manifest.NewStarter(t.TempDir()).Text(false)),
		Cluster.Name: must(must(hosts.ParseList("list", []byte(hosts.ExampleList))).Starter()),
	} {
		if err := compiled[name].Validate(decode(t, commented.ReplaceAllString(text, "$1"))); err != nil {
			t.Error(err)
		}
	}
}

func TestExamplesAndTheManualValidate(t *testing.T) {
	samples := map[string]string{}
	for _, path := range must(filepath.Glob("../examples/*/*.toml")) {
		samples[string(must(os.ReadFile(path)))] = path
	}
	for _, path := range must(filepath.Glob("../docs/*.md")) {
		for _, block := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(string(must(os.ReadFile(path))), -1) {
			if filepath.Base(path) == "python.md" && block[1][0] != '[' {
				block[1] = "[python]\n" + block[1] // the section that the page is about
			}
			samples[block[1]] = path
		}
	}
	if len(samples) < 10 {
		t.Fatalf("found only %d samples", len(samples))
	}
	for text, path := range samples {
		cluster := decode(t, "name = 'c'\nhost = []") // a sample may be a part of a file
		maps.Copy(cluster, decode(t, text))
		asBundle, asCluster := compiled[Bundle.Name].Validate(decode(t, text)), compiled[Cluster.Name].Validate(cluster)
		if asBundle != nil && asCluster != nil {
			t.Errorf("%s:\n%s\n%v\n%v", path, text, asBundle, asCluster)
		}
	}
}

func TestTheSchemasAgreeWithFerry(t *testing.T) {
	const host = "name = 'c'\n[[host]]\nname = 'a'\nroles = ['master']\n"
	load := map[string]func(string) error{
		Bundle.Name:  func(path string) error { _, err := manifest.Load(path); return err },
		Cluster.Name: func(path string) error { _, err := hosts.Load(path); return err },
	}
	for _, c := range []struct {
		schema Schema
		valid  bool
		texts  []string
	}{
		{Bundle, true, []string{
			"", "version = 2027.01", "target = {arch = 'AMD64', glibc = 2.28}", "target.arch = ['Arm64', ' x86-64']",
			"[JDK]\nVersion = 17", "jdk = {version = 17, source = 'Conda-Forge'}", "python = {version = 3.10, source = ['system'], packages = 'six'}",
			"file = [{path = 'f.toml', roles = 'Edge'}]", "[[image]]\nREF = 'registry.example/a:1'",
		}},
		{Bundle, false, []string{
			"nmae = 'x'", "[sprak]", "spark = {versoin = '3.5.7'}", "target.arch = 'x86'", "target.arch = ['x86_64', 'ppc64le']",
			"jdk = {version = 17, source = 'pypi'}", "jdk = '17'", "[[jdk]]\nversion = 17", "[[image]]",
			"python = {version = '3.11', packages = {six = '1'}}", "file = [{path = 'f.toml', roles = ['egde']}]", "file = [{path = 'f.toml', executable = 'yes'}]",
		}},
		{Cluster, true, []string{
			"scheduler = 'YARN'\nallow = '192.0.2.0/24'\n" + host, "Name = 'c'\n[[Host]]\nNAME = 'a'\nRoles = 'Master'",
			host + "[host.config.Spark-Env]\nA = 1", host + "[role.Worker.config.spark-defaults]\nspark.a = [1, 2]",
			host + "[ports]\nNameNode = 9000", host + "[[folder]]\npath = '/m'\nmode = 0o750",
		}},
		{Cluster, false, []string{
			"name = 'c'", "[[host]]\nname = 'a'\nroles = 'master'", "scheduler = 'mesos'\n" + host, host + "[[host]]\nname = 'b'",
			host + "[[host]]\nname = 'b'\nroles = ['wroker']", host + "data_dir = '/d'", host + "cores = '8'", host + "cores = -1",
			host + "[ssh]\nsudo = 'no'", host + "[ports]\nnamenod = 9000", host + "[ports]\nnamenode = '9000'", host + "[config.hdfs-sight]\na = 1",
			host + "[role.wroker.config.hdfs-site]\na = 1", host + "[role.worker.config.hdfs-sight]\na = 1", host + "[host.config.spark]\na = 1",
		}},
	} {
		for _, text := range c.texts {
			path := filepath.Join(t.TempDir(), "f.toml")
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			byFerry, bySchema := load[c.schema.Name](path), compiled[c.schema.Name].Validate(decode(t, text))
			if (byFerry == nil) != c.valid || (bySchema == nil) != c.valid {
				t.Errorf("%q, valid %t:\nFerry: %v\nschema: %v", text, c.valid, byFerry, bySchema)
			}
		}
	}
}

func TestEveryKeyIsDescribedAndInItsPage(t *testing.T) {
	for name, root := range compiled {
		page := string(must(os.ReadFile("../docs/" + name + "-toml.md")))
		var visit func(*jsonschema.Schema)
		visit = func(table *jsonschema.Schema) {
			if entry, isList := table.Items.(*jsonschema.Schema); isList {
				table = entry
			}
			for key, value := range table.Properties {
				if !regexp.MustCompile("[`\\[.]" + key + "[`\\]]").MatchString(page) {
					t.Errorf("docs/%s-toml.md lacks the key %s", name, key)
				}
				if value.Description == "" {
					t.Errorf("%s has no description", value.Location)
				}
				visit(value)
			}
		}
		visit(root)
	}
}
