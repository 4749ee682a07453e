package pypi

import (
	"archive/zip"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ferry/fetch/pypi/indextest"
	"ferry/fetch/pypi/uv"
	"ferry/internal/content"
	"ferry/manifest"
	"ferry/test/harness"
)

const projectHeader = "[project]\nname = 'job'\nversion = '1'\nrequires-python = '>=3.9'\n"

// requiresOurs is a project that depends on a package which both indexes of indexFixture have.
const requiresOurs = projectHeader + "dependencies = ['ours']\n"

type projectFiles map[string]string

// indexFixture is a project directory with a public index, which is the user's default, and a private one.
type indexFixture struct {
	*site
	public, private *indextest.Server
}

// newSharedCacheSite uses the usual download cache, where uv is already extracted.
func newSharedCacheSite(t *testing.T) *site {
	s := realSite(t)
	_, err := uvWheel()
	must(t, err)
	return s
}

// newIndexFixture writes files, in which PUBLIC and PRIVATE stand for the addresses of the indexes.
func newIndexFixture(t *testing.T, behaviour indextest.Behaviour, files projectFiles) indexFixture {
	s := newSharedCacheSite(t)
	public := indextest.Serve(t, behaviour, wheel("ours-99"), wheel("lib-1"), wheel("lib-2"), wheel("lib-3rc1"), wheel("app-1", "lib<2"), wheel("tool-1"))
	f := indexFixture{s, public, indextest.Serve(t, behaviour, wheel("ours-1"))}
	configDir := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(configDir, "uv"), 0o750))
	must(t, os.WriteFile(filepath.Join(configDir, "uv", "uv.toml"), []byte("index-url = '"+public.URL+"'"), 0o600))
	t.Setenv("XDG_CONFIG_HOME", configDir)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "UV_") || strings.HasPrefix(name, "PIP_") {
			t.Setenv(name, "")
			must(t, os.Unsetenv(name))
		}
	}
	f.writeFiles(files)
	return f
}

func (f indexFixture) writeFiles(files projectFiles) {
	for name, text := range files {
		f.write(name, strings.NewReplacer("PUBLIC", f.public.URL, "PRIVATE", f.private.URL).Replace(text))
	}
}

func extractUV(t *testing.T) string {
	harness.Slow(t)
	file, err := uvWheel()
	must(t, err)
	archive, err := zip.OpenReader(file.Path)
	must(t, err)
	defer archive.Close()
	program, err := fs.ReadFile(archive, "uv-"+uv.Version+".data/scripts/uv")
	must(t, err)
	path := filepath.Join(t.TempDir(), "uv")
	must(t, os.WriteFile(path, program, 0o700))
	return path
}

var pinLine = regexp.MustCompile(`(?m)^([\w-]+)==(\S+)`)

// runUV runs uv in the project directory, and returns the pins that it prints as NAME-VERSION.
func (f indexFixture) runUV(program, arguments string) (pins []string) {
	f.t.Helper()
	command := exec.Command(program, append(strings.Fields(arguments), "--no-cache", "--no-python-downloads", "--python", harness.NeedTool(f.t, "python3"))...)
	command.Dir = f.dir
	for _, match := range pinLine.FindAllStringSubmatch(harness.Run(f.t, command).OK().Stdout, -1) {
		pins = append(pins, match[1]+"-"+match[2])
	}
	return pins
}

func TestProjectSettingsResolveAsInUV(t *testing.T) {
	program := extractUV(t)
	const export, compile = "export --no-hashes", "pip compile requirements.txt"
	const namedIndex = "[[tool.uv.index]]\nname = 'corp'\nurl = 'PRIVATE'\n"
	const workspace = "[tool.uv]\nextra-index-url = ['PRIVATE']\n[tool.uv.workspace]\nmembers = ['jobs/*']\n"
	for name, c := range map[string]struct {
		input, command, expected string
		files                    projectFiles
	}{
		"index-url":       {"pyproject.toml", export, "ours-1", projectFiles{"pyproject.toml": requiresOurs + "[tool.uv]\nindex-url = 'PRIVATE'"}},
		"extra-index-url": {"pyproject.toml", export, "ours-1", projectFiles{"pyproject.toml": requiresOurs + "[tool.uv]\nextra-index-url = ['PRIVATE']"}},
		"index":           {"pyproject.toml", export, "ours-1", projectFiles{"pyproject.toml": requiresOurs + namedIndex}},
		"explicit index":  {"pyproject.toml", export, "ours-99", projectFiles{"pyproject.toml": requiresOurs + namedIndex + "explicit = true"}},
		"source": {"pyproject.toml", export, "ours-1", projectFiles{
			"pyproject.toml": requiresOurs + namedIndex + "explicit = true\n[tool.uv.sources]\nOurs = {index = 'corp'}",
		}},
		"pip table": {"pyproject.toml", "pip compile pyproject.toml", "ours-1", projectFiles{"pyproject.toml": requiresOurs + "[tool.uv.pip]\nindex-url = 'PRIVATE'"}},
		"uv.toml":   {"pyproject.toml", export, "ours-1", projectFiles{"pyproject.toml": requiresOurs, "uv.toml": "[[index]]\nurl = 'PRIVATE'\ndefault = true"}},
		"uv.toml above a requirements file": {"deps/all.txt", "pip compile deps/all.txt", "ours-1", projectFiles{
			"deps/all.txt": "ours", "uv.toml": "[pip]\nextra-index-url = ['PRIVATE']",
		}},
		"pyproject.toml beside a requirements file": {"requirements.txt", compile, "ours-1", projectFiles{"requirements.txt": "ours", "pyproject.toml": namedIndex}},
		"workspace root": {"jobs/a/pyproject.toml", export + " --package job", "ours-1", projectFiles{
			"pyproject.toml": workspace, "jobs/a/pyproject.toml": requiresOurs + "[tool.uv]\npackage = false",
		}},
		"workspace member": {"jobs/a/pyproject.toml", export + " --package job", "tool-1", projectFiles{
			"pyproject.toml": workspace + "[tool.uv.sources]\nours = {workspace = true}", "jobs/a/pyproject.toml": requiresOurs,
			"jobs/b/pyproject.toml": "[project]\nname = 'ours'\nversion = '1'\ndependencies = ['tool']",
		}},
		"override": {"pyproject.toml", export, "app-1 lib-2", projectFiles{
			"pyproject.toml": projectHeader + "dependencies = ['app']\n[tool.uv]\noverride-dependencies = ['lib==2']",
		}},
		"exclusion":  {"requirements.txt", compile, "app-1", projectFiles{"requirements.txt": "app", "uv.toml": "exclude-dependencies = ['lib']"}},
		"constraint": {"requirements.txt", compile, "lib-1", projectFiles{"requirements.txt": "lib", "uv.toml": "constraint-dependencies = ['lib<2']"}},
		"prerelease": {"pyproject.toml", export, "lib-3rc1", projectFiles{"pyproject.toml": projectHeader + "dependencies = ['lib']\n[tool.uv]\nprerelease = 'allow'"}},
		"default-groups": {"pyproject.toml", export, "tool-1", projectFiles{
			"pyproject.toml": projectHeader + "[dependency-groups]\nrun = ['tool']\ndocs = ['app']\n[tool.uv]\ndefault-groups = ['run']",
		}},
		"marker on a self-reference": {"pyproject.toml", "pip compile pyproject.toml", "lib-2", projectFiles{
			"pyproject.toml": projectHeader + "dependencies = ['lib', 'job[win]; os_name == \"nt\"']\noptional-dependencies = {win = ['tool']}",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newIndexFixture(t, indextest.Behaviour{}, c.files)
			expected := strings.Fields(c.expected)
			f.resolve("requirements = '" + c.input + "'").expect(expected...)
			if pins := f.runUV(program, c.command); !slices.Equal(pins, expected) {
				t.Errorf("uv resolves %q, expected %q", pins, expected)
			}
		})
	}
}

func TestAdjacentUVLockIsApplied(t *testing.T) {
	program := extractUV(t)
	const project = projectHeader + `dependencies = ['ours', 'lib<2; python_version < "3.10"', 'lib>=2; python_version >= "3.10"']
[tool.uv]
resolution = 'lowest'
index = [{name = 'corp', url = 'PRIVATE', explicit = true}]
sources = {ours = [{index = 'corp', marker = 'os_name == "posix"'}]}
environments = ['os_name == "posix"']
`
	for name, behaviour := range map[string]indextest.Behaviour{"hashes": {}, "no hashes": {NoHashes: true}} {
		t.Run(name, func(t *testing.T) {
			f := newIndexFixture(t, behaviour, projectFiles{"pyproject.toml": project})
			const input = "requirements = 'pyproject.toml'"
			f.resolve(input).expectFailure("tool.uv.resolution", "tool.uv.sources.ours")
			f.runUV(program, "lock")
			f.public.Publish(wheel("lib-4"))
			f.resolve(input).expect("lib-2", "ours-1")

			f.writeFiles(projectFiles{"pyproject.toml": strings.Replace(project, "'ours',", "'ours', 'tool',", 1)})
			f.resolve(input).expectFailure("uv.lock is out of date", "no tool")
			f.writeFiles(projectFiles{"pyproject.toml": project + "exclude-newer = '2020-01-01'"})
			f.resolve(input).expectFailure("uv.lock is out of date", "tool.uv.exclude-newer")
		})
	}
}

func TestLockedFileWithoutHashComesFromItsRecordedAddress(t *testing.T) {
	for name, fields := range map[string]string{"address": "wheels = [{url = 'PRIVATE/../files/ours-1-py3-none-any.whl', hashes = {}}]", "index": "index = 'PRIVATE'"} {
		t.Run(name, func(t *testing.T) {
			f := newIndexFixture(t, indextest.Behaviour{}, nil)
			host := strings.TrimSuffix(f.private.URL, "/simple")
			f.writeFiles(projectFiles{"pylock.toml": "lock-version = '1.0'\n[[packages]]\nname = 'ours'\nversion = '1'\n" + strings.Replace(fields, "PRIVATE/..", host, 1)})
			f.public.Publish(wheel("ours-1", "Summary: a different package"))
			contains(t, f.resolve("requirements = 'pylock.toml'").artifact("ours").URL, host)
		})
	}
}

func TestAStatedIndexIsNeverSkipped(t *testing.T) {
	for setting, files := range map[string]projectFiles{
		"nested.txt:1: --index-url": {"requirements.txt": "-r nested.txt\n-i PUBLIC\nours", "nested.txt": "-i PRIVATE"},
		"uv.toml: index-url":        {"requirements.txt": "-i PUBLIC\nours", "uv.toml": "index-url = 'PRIVATE'"},
		"uv.toml: index.url":        {"uv.toml": "[[index]]\nurl = 'PRIVATE'\nformat = 'flat'"},
		"Pipfile: source.url":       {"Pipfile": "[[source]]\nname = 'corp'\nurl = 'PRIVATE'"},
		"tool.poetry.source.url":    {"pyproject.toml": "[[tool.poetry.source]]\nname = 'corp'\nurl = 'PRIVATE'"},
		"pdm.toml: pypi.corp.url":   {"pdm.toml": "[pypi.corp]\nurl = 'PRIVATE'"},
		"tool.pdm.source.url":       {"requirements.txt": "-e ./job", "job/pyproject.toml": requiresOurs + "[[tool.pdm.source]]\nname = 'corp'\nurl = 'PRIVATE'"},
	} {
		t.Run(setting, func(t *testing.T) {
			f := newIndexFixture(t, indextest.Behaviour{}, projectFiles{"requirements.txt": "ours"})
			f.writeFiles(files)
			f.resolve("requirements = 'requirements.txt'").expectFailure(setting, "would not be queried")
			f.write("extra.txt", "--extra-index-url "+f.private.URL).resolve("requirements = ['requirements.txt', 'extra.txt']").expect("ours-1")
		})
	}
	t.Run("python.index", func(t *testing.T) {
		f := newIndexFixture(t, indextest.Behaviour{}, projectFiles{"pyproject.toml": requiresOurs + "[tool.uv]\nindex-url = 'PRIVATE'"})
		f.resolve("requirements = 'pyproject.toml'\nindex = '" + f.public.URL + "'").expectFailure("tool.uv.index-url")
		t.Setenv("UV_DEFAULT_INDEX", f.public.URL)
		f.resolve("requirements = 'pyproject.toml'").expectFailure("tool.uv.index-url", "UV_DEFAULT_INDEX")
	})
	t.Run("the user's extra index", func(t *testing.T) {
		f := newIndexFixture(t, indextest.Behaviour{}, projectFiles{"uv.toml": "index-url = 'PUBLIC'"})
		t.Setenv("UV_INDEX", f.private.URL)
		f.resolve("packages = 'ours'").expect("ours-1")
	})
	t.Run("find-links", func(t *testing.T) {
		f := newIndexFixture(t, indextest.Behaviour{}, nil)
		f.require("-f "+f.private.URL+"/absent/", "ours").expectFailure("find-links page", "missing")
	})
}

func TestNamedIndexTakesCredentialsFromTheEnvironment(t *testing.T) {
	f := newIndexFixture(t, indextest.Behaviour{}, nil)
	f.private = indextest.Serve(t, indextest.Behaviour{Login: "builder:secret"}, wheel("ours-1"))
	f.writeFiles(projectFiles{"pyproject.toml": requiresOurs + "[tool.uv]\nindex = [{name = 'my-corp', url = 'PRIVATE', explicit = true}]\nsources = {ours = {index = 'my-corp'}}"})
	t.Setenv("UV_INDEX_MY_CORP_USERNAME", "builder")
	t.Setenv("UV_INDEX_MY_CORP_PASSWORD", "secret")
	f.resolve("requirements = 'pyproject.toml'").expect("ours-1")
}

func TestLocalProjectIsNotReplacedAsATransitiveDependency(t *testing.T) {
	s := siteWith(t, wheel("plugin-1", "ours"), wheel("ours-99")).write("ours/pyproject.toml", "[project]\nname = 'ours'\nversion = '1'")
	s.require("-e ./ours", "plugin").expectFailure("local project ours", "python.build")
}

func TestBinaryAndHashOptionsAreEnforced(t *testing.T) {
	app := wheel("app-1", "lib")
	s := siteWith(t, app, wheel("lib-1"))
	s.require("--no-binary lib", "app").expectFailure("requirements.txt:1: --no-binary", "python.build")
	s.require("--no-binary :all:", "--only-binary app,lib", "app").expect("app-1", "lib-1")
	s.require("--no-binary unused", "app").expect("app-1", "lib-1")
	s.require("--require-hashes", "app==1 --hash="+app.Hash()).expectFailure("--require-hashes", "lib 1 has no hash")
	s.write("requirements.txt", "--no-binary lib\nlib").resolve("requirements = 'requirements.txt'\nbuild = 'lib'").expectFailure("cannot be resolved", "lib")
}

func TestUnsupportedEnvironmentIsRefusedAndMakesALockStale(t *testing.T) {
	for setting, text := range map[string]string{
		"project.requires-python": "[project]\nrequires-python = '>=3.11.10'",
		"tool.uv.environments":    projectHeader + "[tool.uv]\nenvironments = [\"sys_platform == 'darwin'\", \"python_version < '3.11'\"]",
	} {
		s := siteWith(t).write("pyproject.toml", text)
		s.resolve("requirements = 'pyproject.toml'").expectFailure(setting, "Python 3.11.9")
		m, err := manifest.Load(filepath.Join(s.dir, "bundle.toml"))
		must(t, err)
		release := content.Release{Components: []content.Component{{Kind: content.KindPython, Version: s.python}, {Kind: content.KindWheel}}}
		if CheckLock(s.client(), m, &release) == nil {
			t.Errorf("a lock that contradicts %s is accepted", setting)
		}
	}
}

func TestExtraIndexThatMirrorsThePublicOneComesAfterAPrivateDefault(t *testing.T) {
	f := newIndexFixture(t, indextest.Behaviour{}, nil)
	f.public.Publish(wheel("pip-1"))
	f.require("-i "+f.private.URL, "--extra-index-url "+f.public.URL, "ours", "tool").expect("ours-1", "tool-1")
	f.require("-i "+f.public.URL, "--extra-index-url "+f.private.URL, "ours", "tool").expect("ours-1", "tool-1")
}

func TestLockWithFilesOfAStatedIndexIsValidWithOtherUserSettings(t *testing.T) {
	f := newIndexFixture(t, indextest.Behaviour{}, projectFiles{"requirements.txt": "ours", "Pipfile": "[[source]]\nname = 'corp'\nurl = 'PRIVATE'"})
	t.Setenv("UV_INDEX", f.private.URL)
	locked := f.resolve("requirements = 'requirements.txt'").artifact("ours")
	must(t, os.Unsetenv("UV_INDEX"))
	m, err := manifest.Load(filepath.Join(f.dir, "bundle.toml"))
	must(t, err)
	for address, isValid := range map[string]bool{locked.URL: true, f.public.URL + "/ours/ours-99-py3-none-any.whl": false} {
		wheels := content.Component{Kind: content.KindWheel, Artifacts: []content.Artifact{{Name: "ours", URL: address}}}
		release := content.Release{Components: []content.Component{{Kind: content.KindPython, Version: f.python}, wheels}}
		if err := CheckLock(f.client(), m, &release); (err == nil) != isValid {
			t.Errorf("a lock with %s: got %v, expected valid = %t", address, err, isValid)
		}
	}
}
