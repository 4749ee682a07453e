//go:build matrix

package python

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"ferry/fetch/pypi/indextest"
)

func TestWhatPoetryExports(t *testing.T) {
	checkExports(t, []string{"poetry", "poetry-plugin-export"}, "poetry", "requirements.txt")
}

// The project is refused until the command in the error's hint has run. Then the bundle has the tool's own versions.
func TestPrivateSourcesOfPoetryAndPDM(t *testing.T) {
	binDir := installTools(t, "poetry", "poetry-plugin-export", "pdm")
	const header = "[project]\nname = 'job'\nversion = '1'\nrequires-python = '>=3.9'\ndependencies = ['ours', 'lib']\n"
	for tool, c := range map[string]struct{ settings, command, input string }{
		"poetry": {
			"[tool.poetry]\nsource = [{name = 'mirror', url = %q}, {name = 'corp', url = %q, priority = 'explicit'}]\ndependencies = {ours = {source = 'corp'}}",
			"export -o requirements.txt", "requirements.txt",
		},
		"pdm": {"[tool.pdm]\nsource = [{name = 'pypi', url = %q}, {name = 'corp', url = %q, include_packages = ['ours']}]", "lock", "pyproject.toml"},
	} {
		t.Run(tool, func(t *testing.T) {
			p := newProject(t)
			public := indextest.Serve(t, indextest.Behaviour{}, wheel("ours-99"), wheel("lib-1"))
			private := indextest.Serve(t, indextest.Behaviour{}, wheel("ours-1"))
			p.write("pyproject.toml", header+fmt.Sprintf(c.settings, public.URL, private.URL))
			p.manifest("requirements = 'pyproject.toml'")
			p.run("lock").Expect(2, "tool."+tool+".source", tool+" "+c.command)

			p.runTool(filepath.Join(binDir, tool), strings.Fields(c.command)...)
			public.Publish(wheel("lib-2"))
			p.manifest("requirements = %q", c.input)
			p.build().OK()
			p.expectWheels("lib-1 ours-1")
		})
	}
}

func TestNestedIndexOptionResolvesAsInPip(t *testing.T) {
	p := newProject(t)
	p.write("requirements.txt", "-r deps/index.txt\nours")
	p.write("deps/index.txt", "--index-url "+indextest.Serve(t, indextest.Behaviour{}, wheel("ours-1", "lib<2"), wheel("lib-1"), wheel("lib-2")).URL)
	if output := p.runTool(filepath.Join(installTools(t, "pip"), "pip"), "install", "--dry-run", "-r", "requirements.txt"); !strings.Contains(output, "Would install lib-1 ours-1") {
		t.Fatalf("pip printed:\n%s", output)
	}
	p.manifest("requirements = 'requirements.txt'")
	p.build().OK()
	p.expectWheels("lib-1 ours-1")
}
