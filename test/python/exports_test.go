package python

import (
	"os/exec"
	"path/filepath"
	"testing"

	"ferry/fetch/pypi/uv"
	"ferry/test/harness"
)

const pyproject = `[project]
name = "job"
version = "1"
requires-python = ">=3.9,<4"
dependencies = ["click==8.1.7", "markupsafe==2.1.5", "six==1.15.0; python_version < '3.10'", "six==1.16.0; python_version >= '3.10'"]
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
`

func TestWhatUVExports(t *testing.T) {
	checkExports(t, []string{"uv==" + uv.Version}, "uv", "requirements.txt", "pylock.toml")
}

// checkExports has a real tool write each file, and bundles from it.
func checkExports(t *testing.T, packages []string, tool string, files ...string) {
	p := newProject(t)
	binDir := installTools(t, packages...)
	p.write("pyproject.toml", pyproject)
	for _, file := range files {
		p.runTool(filepath.Join(binDir, tool), "export", "-o", file)
		// The export also writes the tool's lock file, which applies to pyproject.toml.
		for _, input := range []string{file, "pyproject.toml"} {
			p.manifest("requirements = %q", input)
			p.build().OK()
			p.expectWheels("click-8.1.7 markupsafe-2.1.5 six-1.16.0")
		}
	}
}

// installTools installs packages in a new virtual environment, and returns its bin directory.
func installTools(t *testing.T, packages ...string) string {
	environment := t.TempDir()
	harness.Run(t, exec.Command(harness.NeedTool(t, "python3"), "-m", "venv", environment)).OK()
	harness.Run(t, exec.Command(filepath.Join(environment, "bin", "pip"), append([]string{"install", "--no-compile"}, packages...)...)).OK()
	return filepath.Join(environment, "bin")
}

// runTool runs a Python packaging tool in the project directory, and returns its output.
func (p *project) runTool(program string, args ...string) string {
	command := exec.Command(program, args...)
	command.Dir = p.dir
	command.Env = append(command.Environ(), "UV_SYSTEM_CERTS=1", "POETRY_VIRTUALENVS_CREATE=false", "POETRY_KEYRING_ENABLED=false",
		"POETRY_CACHE_DIR="+p.t.TempDir(), "PDM_CACHE_DIR="+p.t.TempDir(), "PDM_CHECK_UPDATE=false", "PDM_USE_VENV=false")
	return harness.Run(p.t, command).OK().Stdout
}
