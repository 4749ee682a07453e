package tomlfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"ferry/internal/fault"
)

type sample struct {
	Version Text `toml:"version"`
	SSH     struct {
		Port int `toml:"port"`
	} `toml:"ssh"`
	Hosts []struct {
		Name  string `toml:"name"`
		Roles List   `toml:"roles"`
	} `toml:"host"`
}

func decodeText(t *testing.T, text string) (sample, *File, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	var decoded sample
	file, err := Decode(path, &decoded)
	return decoded, file, err
}

const clean = "version = 3.10\n[[host]]\nname = \"a\"\nroles = \"edge\"\n[[host]]\nname = \"b\"\nroles = [\n\"master\", # first\n\"worker\"]\n[[host]]\nname = '''two\nlines'''\n"

func TestSavedFormsAgree(t *testing.T) {
	want, _, err := decodeText(t, clean)
	if err != nil || want.Version != "3.10" || !cmp.Equal(want.Hosts[0].Roles, List{"edge"}) || len(want.Hosts[1].Roles) != 2 {
		t.Fatalf("got %+v, %v", want, err)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{"bom": "\ufeff" + clean, "crlf": strings.ReplaceAll(clean, "\n", "\r\n"), "utf16": utf16} {
		if got, _, err := decodeText(t, text); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestErrorsGiveLineAndRemedy(t *testing.T) {
	for text, wants := range map[string][]string{
		"verison = 1\n[[host]]\nrole = 'x'\n": {`f.toml:1: unknown key "verison"`, `"version"?`, `f.toml:3: unknown key "host.role"`, `"roles"?`},
		"\n[shh]\nport = 1\n":                 {"f.toml:2:", `"ssh"?`},
		"[ssh]\ncolour = 1\n":                 {"f.toml:2:", "use one of: port"},
		"[ssh]\nport = '22'\n":                {"f.toml:2: ssh.port", "whole number"},
		"\n[[ssh]]\nport = 1\n":               {"f.toml:2:", "single brackets"},
		"[[host]]\nroles = 3\n":               {"f.toml:2:", "a list"},
		"\n# caf\xe9\n":                       {"f.toml:2:", "save the file as UTF-8"},
		"\nversion =\u00a017":                 {"f.toml:2:", "U+00A0", "no-break"},
		"version = “17”":                      {"f.toml:1:", "U+201C", "curly"},
		"v\x00e\x00":                          {"f.toml:1:", "UTF-16"},
		"\nversion = abc\n":                   {"f.toml:2:", "quotes"},
	} {
		_, _, err := decodeText(t, text)
		for _, want := range wants {
			if fault.CodeOf(err) != fault.CodeInput || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: error %v lacks %q", text, err, want)
			}
		}
	}
}

func TestANumberThatTOMLWouldShortenIsNamed(t *testing.T) {
	for text, want := range map[string]int{"\nversion = 3.10": 1, "\nversion = '3.10'": 0, "\nversion = 3.11": 0, "\nversion = 17.0": 0} {
		_, file, _ := decodeText(t, text)
		if got := file.Ambiguous(); len(got) != want || want > 0 && !strings.Contains(got[0].Error(), `f.toml:2: 3.10 is taken as "3.10"`) {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestErrorfFindsTheKeyOrItsTable(t *testing.T) {
	_, file, _ := decodeText(t, clean)
	for key, want := range map[string]string{"host.1.name": "f.toml:6: x", "host.0.roles": "f.toml:4: x", "host.1.address": "f.toml:5: x", "ssh.port": "f.toml: x"} {
		if got := file.Errorf(key, "x").Error(); !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %q, want %q", key, got, want)
		}
	}
}
