package index

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"ferry/fetch"
	"ferry/test/harness"
)

// choose runs Choose in a home that holds the files, with only the given variables of pip and uv.
func choose(t *testing.T, project Settings, files, variables map[string]string) string {
	if runtime.GOOS != "linux" {
		harness.Lacking(t, "the configuration paths of Linux")
	}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "PIP_") || strings.HasPrefix(name, "UV_") || strings.HasPrefix(name, "XDG_") || name == "VIRTUAL_ENV" {
			t.Setenv(name, "")
		}
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Chdir(home)
	for name, value := range variables {
		t.Setenv(name, value)
	}
	for name, text := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o750), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	client, err := fetch.NewClient(fetch.Options{CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	indexes, err := Choose(client, project)
	if err != nil {
		return err.Error()
	}
	return strings.NewReplacer("https://", "", ".example", "").Replace(fmt.Sprint(indexes))
}

func TestPrecedence(t *testing.T) {
	type texts = map[string]string
	const pipConf, uvConf = ".config/pip/pip.conf", ".config/uv/uv.toml"
	pip := texts{pipConf: "\ufeff[global]\r\nIndex_URL: https://builder:p%40ss;x@pip.example/\r\nextra-index-url =\r\n  https://one.example\r\n  https://two.example\r\n"}
	for name, c := range map[string]struct {
		project          Settings
		files, variables texts
		want             string
	}{
		"pip's file":          {files: pip, want: "[one two pip]"},
		"pip's variable":      {files: pip, variables: texts{"PIP_INDEX_URL": "https://env.example", "PIP_EXTRA_INDEX_URL": "https://three.example"}, want: "[three env]"},
		"pip's newer file":    {files: texts{".pip/pip.conf": "[global]\nindex-url=https://old.example", pipConf: "[global]\nindex-url=https://new.example"}, want: "[new]"},
		"pip's install":       {files: texts{".pip/pip.conf": "[install]\nindex-url=https://old.example", pipConf: "[global]\nindex-url=https://new.example"}, want: "[old]"},
		"pip's named file":    {files: texts{pipConf: pip[pipConf], "own": "[global]\nindex-url=https://own.example"}, variables: texts{"PIP_CONFIG_FILE": "own"}, want: "[own]"},
		"uv over pip":         {files: texts{pipConf: pip[pipConf], uvConf: "index-url = 'https://uv.example'"}, want: "[one two uv]"},
		"uv's tables":         {files: texts{uvConf: "index = [{url = 'https://a.example'}, {url = 'https://b.example', default = true}, {url = 'https://c.example', explicit = true}]"}, want: "[a b]"},
		"uv's variables":      {files: texts{uvConf: "index = [{url = 'https://a.example'}]"}, variables: texts{"UV_INDEX": "ours=https://b.example", "UV_DEFAULT_INDEX": "https://c.example"}, want: "[b a c]"},
		"the project's index": {project: Settings{Default: Setting{Address: "https://own.example"}}, files: pip, want: "[own]"},
		"the project's extra": {project: Settings{Extra: []Setting{{Address: "https://own.example"}}}, files: pip, want: "[own one two pip]"},
		"a bad address":       {variables: texts{"PIP_INDEX_URL": "https://builder:se%cret@pip.example"}, want: "PIP_INDEX_URL: the index is not an http"},
		"a bad file":          {files: texts{pipConf: "[global]\ncret"}, want: "cannot be read as pip's settings"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := choose(t, c.project, c.files, c.variables); !strings.Contains(got, c.want) || strings.Contains(got, "cret") {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestPublicIndexIsASimpleIndex(t *testing.T) {
	if address := string(Public()); !strings.HasPrefix(address, "https://") || !slices.Contains(strings.Split(address, "/")[3:], "simple") {
		t.Errorf("it is %q", address)
	}
}

func TestThePublicIndexIsQueriedLast(t *testing.T) {
	client, err := fetch.NewClient(fetch.Options{CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	indexes, err := Choose(client, Settings{Default: Setting{Address: "https://corp.example/simple"}, Extra: []Setting{{Address: string(Public()) + "/"}}})
	if err != nil || len(indexes) != 2 || indexes[1] != Public() {
		t.Errorf("got %q, %v", indexes, err)
	}
}
