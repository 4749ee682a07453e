package requirement

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const projectText = "[project]\nname = 'job'\ndependencies = ['ours']\n"

func TestUnsupportedSettingsAreRefusedByName(t *testing.T) {
	for _, c := range []struct{ file, text, expected string }{
		{"pyproject.toml", "[tool.uv]\nfuture-setting = 1", "tool.uv.future-setting"},
		{"pyproject.toml", "[tool.uv]\nexclude-newer = 2020-01-01", "tool.uv.exclude-newer"},
		{"pyproject.toml", "[tool.uv]\nfind-links = ['wheels']", "tool.uv.find-links"},
		{"pyproject.toml", "[tool.uv]\nindex-strategy = 'unsafe-best-match'", "tool.uv.index-strategy"},
		{"pyproject.toml", "[tool.uv.pip]\nno-deps = true", "tool.uv.pip.no-deps"},
		{"pyproject.toml", "[[tool.uv.dependency-metadata]]\nname = 'ours'", "tool.uv.dependency-metadata"},
		{"pyproject.toml", "[[tool.uv.index]]\nurl = 'https://a.example'\nexclude-newer = '1 week'", "tool.uv.index.exclude-newer"},
		{"pyproject.toml", "[tool.uv.sources]\nours = {index = 'undefined'}", "tool.uv.sources.ours"},
		{"pyproject.toml", "[tool.uv]\noverride-dependencies = [{package = 'a'}]", "tool.uv.override-dependencies"},
		{"pyproject.toml", "[[tool.poetry.source]]\nname = 'corp'", "tool.poetry.source"},
		{"pyproject.toml", "[tool.poetry.dependencies]\nours = {source = 'corp'}", "tool.poetry.dependencies"},
		{"pyproject.toml", "[[tool.pdm.source]]\nname = 'corp'\nurl = 'https://a.example'", "tool.pdm.source.url"},
		{"pyproject.toml", "[tool.pdm.resolution.overrides]\nours = '1'", "tool.pdm.resolution.overrides"},
		{"pyproject.toml", "[[tool.rye.sources]]\nname = 'corp'", "tool.rye.sources"},
		{"uv.toml", "prerelease = 'disallow'", "uv.toml: prerelease"},
		{"uv.toml", "index-url = ", "uv.toml:1"},
		{"pdm.toml", "[pypi.corp]\nurl = 'https://a.example'", "pdm.toml: pypi.corp.url"},
		{"poetry.toml", "[solver]\nmin-release-age = 7", "poetry.toml: solver.min-release-age"},
		{"Pipfile.lock", "{}", "Pipfile.lock"},
		{"uv.lock", "version = 2", `uv.lock has format version "2"`},
		{"poetry.lock", "package = [{name = 'ours', version = '1'}, {name = 'ours', version = '2'}]\nmetadata.lock-version = '2.0'", "several versions of ours"},
		{"pdm.lock", "package = [{name = 'ours', version = '1', git = 'x'}]\nmetadata.lock_version = '4.5'", "pdm.lock takes ours from"},
	} {
		project := files{"pyproject.toml": projectText}
		project[c.file] += c.text
		if _, err := read(t, Reader{}, "pyproject.toml", project); !strings.Contains(fmt.Sprint(err), c.expected) {
			t.Errorf("%s with %q: got %v, expected %q", c.file, c.text, err, c.expected)
		}
	}
}

func TestAdjacentLocksBecomeConstraints(t *testing.T) {
	entry := "[[package]]\nname = 'Ours'\nversion = '1'\nfiles = [{file = 'ours-1.tar.gz', hash = 'sha256:" + digest + "'}]\n"
	for name, text := range map[string]string{
		"poetry.lock": entry + "[metadata]\nlock-version = '2.1'",
		"pdm.lock":    entry + "[metadata]\nlock_version = '4.5.0'",
		"pylock.toml": "lock-version = '1.0'\n[[packages]]\nname = 'ours'\nversion = '1'\nsdist = {hashes = {sha256 = '" + digest + "'}}",
	} {
		set, err := read(t, Reader{}, "pyproject.toml", files{"pyproject.toml": projectText, name: text})
		if err != nil || len(set.Constraints) != 1 || set.Constraints[0].String() != "ours==1" || !set.IsHashPinned() || !slices.Contains(set.Files, name) {
			t.Errorf("%s: got %+v, %v", name, set, err)
		}
	}
}

func TestExportIsNotRefusedForTheSettingsThatProducedIt(t *testing.T) {
	set, err := read(t, Reader{}, "r.txt", files{
		"r.txt":               "-e .\n-e ./ours\nsix==1 --hash=sha256:" + digest,
		"pyproject.toml":      projectText + "[tool.uv]\nexclude-newer = '2020-01-01'\nindex-url = 'https://a.example'\nsources = {ours = {path = 'ours'}}",
		"ours/pyproject.toml": "[project]\nname = 'ours'\ndependencies = ['six']",
	})
	expect(t, set.Requirements, err, "ours/pyproject.toml:3 six", "r.txt:3 six==1")
	if settings := set.DescribeSettings(); len(settings) > 0 {
		t.Errorf("the input digest of a hash-pinned file includes %q", settings)
	}
}

func TestAllowsVersion(t *testing.T) {
	for specifier, expected := range map[string]bool{
		">=3.9, <4": true, "~=3.11": true, "~=3.11.0": true, "==3.11.*": true, "!=3.10.*": true, ">3.11": true, "==3.11.9": true, "<3.12": true,
		"<=3.11": false, "==3.11": false, "~=3.10.0": false, "!=3.11.*": false, ">=3.12": false, "^3.9": false,
	} {
		if actual := AllowsVersion(specifier, "3.11.9"); actual != expected {
			t.Errorf("%s allows 3.11.9: got %t", specifier, actual)
		}
	}
}

func TestUVLockFromAnotherIndexIsRefused(t *testing.T) {
	const lock = "version = 1\n[[package]]\nname = 'ours'\nversion = '1'\nsource = {registry = 'https://public.example'}\nwheels = [{url = 'https://public.example/ours-1-py3-none-any.whl'}]\n"
	for settings, expected := range map[string]string{
		"index-url = 'https://corp.example'": "uv.lock is out of date: it was not resolved with pyproject.toml: tool.uv.index-url",
		"index = [{name = 'corp', url = 'https://corp.example', explicit = true}]\nsources = {ours = {index = 'corp'}}": "uv.lock is out of date: it was not resolved with pyproject.toml: tool.uv.index.url",
		"index-url = 'https://public.example/'": "<nil>",
	} {
		_, err := read(t, Reader{}, "pyproject.toml", files{"pyproject.toml": projectText + "[tool.uv]\n" + settings, "uv.lock": lock})
		if !strings.Contains(fmt.Sprint(err), expected) {
			t.Errorf("%s: got %v, expected %q", settings, err, expected)
		}
	}
}

func TestLockedFilesOfOtherPlatformsAreIgnored(t *testing.T) {
	const entry = "[[package]]\nname = 'ours'\nversion = '1'\nresolution-markers = [\"sys_platform %s 'linux'\"]\nsource = {registry = '%s'}\nwheels = [{url = '%[2]s/ours-1-py3-none-any.whl'}]\n"
	set, err := read(t, Reader{}, "pyproject.toml", files{
		"pyproject.toml": projectText, "uv.lock": "version = 1\n" + fmt.Sprintf(entry, "!=", "https://public.example") + fmt.Sprintf(entry, "==", "https://corp.example"),
	})
	if err != nil || len(set.Constraints) != 1 || !strings.HasPrefix(set.Constraints[0].Recorded[0].URL, "https://corp.example/") {
		t.Errorf("got %+v, %v", set.Constraints, err)
	}
}

func TestIndexesOfEnclosingAndLocalProjectsAreRequired(t *testing.T) {
	set, err := read(t, Reader{}, "deps/r.txt", files{
		"deps/r.txt": "-e ../job", "Pipfile": "[[source]]\nurl = 'https://a.example'",
		"job/pyproject.toml": projectText + "[tool.uv]\nextra-index-url = ['https://b.example']", "job/uv.toml": "[[index]]\nurl = 'https://c.example'",
	})
	for _, expected := range []string{"https://a.example", "https://b.example", "https://c.example"} {
		if err != nil || !slices.ContainsFunc(set.RequiredIndexes, func(a Address) bool { return a.Address == expected }) {
			t.Errorf("%s is not in %v, %v", expected, set.RequiredIndexes, err)
		}
	}
}

func TestWorkspaceRootWithoutAProjectIsRefused(t *testing.T) {
	_, err := read(t, Reader{}, "pyproject.toml", files{"pyproject.toml": "[dependency-groups]\ndev = ['ruff']\n[tool.uv.workspace]\nmembers = ['jobs/*']"})
	if !strings.Contains(fmt.Sprint(err), "tool.uv.workspace") {
		t.Errorf("got %v", err)
	}
}

func TestLocalProjectWithPoetryDependenciesMustBeBuilt(t *testing.T) {
	_, err := read(t, Reader{}, "r.txt", files{"r.txt": "-e ./job", "job/pyproject.toml": "[project]\nname = 'job'\n[tool.poetry.dependencies]\nours = '*'"})
	if !strings.Contains(fmt.Sprint(err), "must be built") {
		t.Errorf("got %v, expected that the project must be built", err)
	}
}

func TestPixiDependencyOnTheProjectItselfIsAccepted(t *testing.T) {
	const table = projectText + "[tool.pixi.pypi-dependencies]\njob = {path = '.', editable = true}\n"
	if _, err := read(t, Reader{}, "pyproject.toml", files{"pyproject.toml": table}); err != nil {
		t.Error(err)
	}
	if _, err := read(t, Reader{}, "pyproject.toml", files{"pyproject.toml": table + "six = '*'"}); !strings.Contains(fmt.Sprint(err), "tool.pixi.pypi-dependencies") {
		t.Errorf("got %v, expected that another dependency is refused", err)
	}
}
