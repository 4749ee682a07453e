package manifest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func writePythonProject(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestProjectSettingsChangeTheWheelDigest(t *testing.T) {
	// The digest that the first release stores for the project without the added file.
	const storedDigest = "94dfc9a966d8fb8b50c828969edbeb356989647091425c84bb0f43aa4e4d3aca"
	for _, c := range []struct {
		file, text string
		isStale    bool
	}{
		{"README.md", "", false},
		{"uv.toml", "link-mode = 'copy'\nresolution = 'highest'", false},
		{"pdm.toml", "[python]\nuse_venv = false", false},
		{"uv.toml", "index-url = 'https://a.example'", true},
		{"uv.toml", "constraint-dependencies = ['six<2']", true},
		{"uv.toml", "override-dependencies = ['six<2']", true},
		{"uv.toml", "no-binary-package = ['six']", true},
		{"pdm.toml", "[pypi]\nurl = 'https://a.example'", true},
		{"pdm.lock", "package = [{name = 'six', version = '1'}]\nmetadata.lock_version = '4.5'", true},
	} {
		dir := writePythonProject(t, map[string]string{
			"bundle.toml":    "[python]\nversion = '3.11'\nsource = 'system'\nrequirements = 'pyproject.toml'\n",
			"pyproject.toml": "[project]\nname = 'job'\nrequires-python = '>=3.9'\ndependencies = ['six']\n[dependency-groups]\ndev = ['ruff']\n[tool.uv]\nconstraint-dependencies = ['six>1']\n",
			c.file:           c.text,
		})
		m, err := Load(filepath.Join(dir, "bundle.toml"))
		if err != nil {
			t.Fatal(err)
		}
		if inputs, err := m.Inputs(); err != nil || (inputs["wheel"] != storedDigest) != c.isStale {
			t.Errorf("%s with %q: digest %s, %v; expected stale = %t", c.file, c.text, inputs["wheel"], err, c.isStale)
		}
	}
}

func TestStarterSatisfiesThePythonProject(t *testing.T) {
	const project = "[project]\nname = 'job'\n"
	for _, c := range []struct {
		expected string
		files    map[string]string
	}{
		{"3.3.4 3.10", map[string]string{"requirements.txt": "pyspark~=3.3.0"}},
		{"4.0.6 3.11", map[string]string{"requirements.txt": "pyspark>=4.0,<4.1"}},
		{"4.0.0 3.11", map[string]string{"requirements.txt": "pyspark==4.0"}},
		{"3.5.1 3.11", map[string]string{"requirements.txt": "pyspark<3.5.2"}},
		{"3.5.1 3.11", map[string]string{"requirements.txt": "pyspark>=3", "pom.xml": pomWith("2.12", "3.5.1")}},
		{"4.0.1 3.11", map[string]string{"requirements.txt": "pyspark==3.4.4; python_version < '3.9'\npyspark==4.0.1; python_version >= '3.9'"}},
		{"3.5.7 3.11 warning", map[string]string{"requirements.txt": "pyspark==3.2.4"}},
		{"4.0.1 3.11", map[string]string{"pyproject.toml": project + "[dependency-groups]\ndev = ['pyspark==4.0.1']"}},
		{"3.5.2 3.11", map[string]string{
			"pyproject.toml": project + "dependencies = ['pyspark>=3']", "pdm.lock": "package = [{name = 'pyspark', version = '3.5.2'}]\nmetadata.lock_version = '4.5'",
		}},
		{"3.5.7 3.12", map[string]string{"requirements.txt": "six", "pyproject.toml": project + "requires-python = '>=3.12'"}},
		{"3.5.7 3.10.4", map[string]string{"pyproject.toml": project + "requires-python = '==3.10.4'"}},
		{"4.3.0 3.14", map[string]string{"pyproject.toml": project + "requires-python = '>=3.14'"}},
		{"3.5.7 3.13", map[string]string{"pyproject.toml": project, ".python-version": "3.13\n"}},
		{"3.3.4 3.10 warning", map[string]string{"pyproject.toml": project + "requires-python = '>=3.12'\ndependencies = ['pyspark==3.3.4']"}},
		{"3.5.7 3.11", map[string]string{"pyproject.toml": project + "dynamic = ['dependencies']"}},
		{"3.5.7 3.11", map[string]string{"Pipfile": "[packages]\nsix = '*'"}},
	} {
		s := NewStarter(writePythonProject(t, c.files))
		if actual := fmt.Sprint(s.Stack.Spark, " ", s.Stack.Python, strings.Repeat(" warning", len(s.Warnings))); actual != c.expected || s.Requirements == "" {
			t.Errorf("%q: got %s from %q, expected %s", c.files, actual, s.Requirements, c.expected)
		}
	}
}
