package manifest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ferry/internal/content"
	"ferry/internal/fault"
)

const someDigest = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"

// loadWith loads a manifest from a folder that also holds model.bin and requirements.txt.
func loadWith(t *testing.T, text, requirements string) (*Manifest, error) {
	t.Helper()
	dir := t.TempDir()
	for name, data := range map[string]string{"bundle.toml": text, "model.bin": "weights", "requirements.txt": requirements} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(data), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(filepath.Join(dir, "bundle.toml"))
}

func inputsOf(t *testing.T, text, requirements string) map[string]string {
	t.Helper()
	m, err := loadWith(t, text, requirements)
	if err != nil {
		t.Fatal(err)
	}
	inputs, err := m.Inputs()
	if err != nil {
		t.Fatal(err)
	}
	return inputs
}

func TestSpellingsThatMeanTheSame(t *testing.T) {
	for plain, variant := range map[string]string{
		"":                                    "# nothing\n[target]\narch = 'AMD64'\nglibc = 2.28",
		"target.arch = ['x86_64', 'aarch64']": "target.arch = ['Arm64', 'x64', 'x86_64']",
		"jdk = {version = '17'}":              "[JDK]\r\nSource = ['Temurin', 'CONDA-FORGE']\r\nversion = 17\r\n",
		"jdk.version = '8.0.472'":             "jdk.version = '1.8.0_472'",
		"jdk.version = '17.0.9'":              "jdk.version = '17.0.9+9'",
		"jdk = {version = 17, channel = 'https://m.example/c'}":             "jdk = {version = 17, channel = 'https://m.example/t/secret/c'}",
		"python.version = '3.10'":                                           "python.version = 3.10",
		"file = [{path = 'model.bin'}]":                                     "[[file]]\npath = 'model.bin'\nroles = ['Edge', 'worker', 'master']",
		"[jdk]\nversion = 17\nmirror = 'https://m.example/x'":               "[jdk]\nversion = 17\nmirror = 'https://builder:secret@m.example/x'",
		"[jdk]\nurl = 'https://m.example/j'\nsha256 = '" + someDigest + "'": "[jdk]\nurl = 'https://m.example/j?token=1'\nsha256 = 'SHA256:" + strings.ToUpper(someDigest) + "'",
	} {
		if diff := cmp.Diff(inputsOf(t, plain, ""), inputsOf(t, variant, "")); diff != "" {
			t.Errorf("%q differs from %q:\n%s", variant, plain, diff)
		}
	}
}

func TestChangesAreSeenInTheirOwnPart(t *testing.T) {
	const base = "version = '1'\ntarget.glibc = '2.28'\njdk.version = '17'\n[python]\nversion = '3.11'\nrequirements = ['requirements.txt']\n"
	lock := &Lock{Inputs: inputsOf(t, base, "six\n")}
	for _, c := range []struct{ old, now, requirements, want string }{
		{"", "", "six\r\n", ""},
		{"", "", "six\nidna\n", "wheel"},
		{"'1'", "'2'", "six\n", "name"},
		{"2.28", "2.17", "six\n", "target"},
		{"'17'", "'11'", "six\n", "jdk"},
		{"jdk.version = '17'", "", "six\n", "jdk"},
		{"3.11", "3.12", "six\n", "python wheel"},
	} {
		inputs := inputsOf(t, strings.Replace(base, c.old, c.now, 1), c.requirements)
		if got := strings.Join(lock.Changed(inputs), " "); got != c.want {
			t.Errorf("%+v: changed %q", c, got)
		}
	}
}

func TestAVariableCountsUnlessItIsALogin(t *testing.T) {
	inputs := func() map[string]string {
		return inputsOf(t, "python = {version = '3.11', requirements = 'requirements.txt'}",
			"six==${SIX}\nown @ https://builder:${PASSWORD}@m.example/own-${OWN}-py3-none-any.whl?token=${TOKEN}\n")
	}
	changes := map[string]string{"SIX": "wheel", "OWN": "wheel", "PASSWORD": "", "TOKEN": ""}
	for name := range changes {
		t.Setenv(name, "1")
	}
	for name, want := range changes {
		lock := &Lock{Inputs: inputs()}
		t.Setenv(name, "2")
		if got := strings.Join(lock.Changed(inputs()), " "); got != want {
			t.Errorf("another %s changed %q, want %q", name, got, want)
		}
	}
}

func TestMistakesHaveALineAndARemedy(t *testing.T) {
	for text, wants := range map[string][]string{
		"[spark]\nversoin = '3.5.7'":                                       {":2: unknown key", `"version"?`},
		"name = '../x'\n[target]\narch = ['x86_46']\nglibc = '2.5'":        {":1: name", `:3: unknown architecture`, `"x86_64"?`, ":4:", "ldd"},
		"[spark]\nversion = 3.5\n[hadoop]\nsource = 'mavne'":               {":2:", "all three numbers", ":3: [hadoop] has no version", ":4:", `"maven"?`},
		"[jdk]\nversion = 17\nsource = 'pypi'":                             {":3:", "conda-forge, temurin"},
		"[jdk]\nurl = 'https://m.example/jdk.tgz'":                         {":2:", "one sha256 for each url"},
		"[jdk]\nfile = 'model.bin'\nsource = 'temurin'":                    {":3:", "more than one of"},
		"[jdk]\nfile = 'gone.tgz'":                                         {":2:", "gone.tgz"},
		"[jdk]\nversion = 17\nmirror = 'builder:hidden@m.example'":         {":3:", "https://"},
		"[jdk]\nversion = 17\nfingerprint = 'ABCD'\nscala = 2.12":          {":3:", "fingerprint", ":4: scala applies only"},
		"[spark]\nversion = '3.5.7'\nsource = 'pypi'\nmirror = 'http://m'": {":4:", "python.index"},
		"[[file]]\npath = 'model.bin'\n[[file]]\npath = './model.bin'":     {":3: two files"},
		"[[file]]\npath = '.'\nroles = 'egde'":                             {":2:", "not a regular file", ":3:", `"edge"?`},
		"[[file]]\npath = 'model.bin'\nname = '../x'":                      {":3:", "slashes"},
		"[jdk]\nversion = 17\nmirror = 'https://m.example?t=hidden'":       {":3:", ".netrc"},
		"[maven]\nrepositories = 'https://m.example/m?t=hidden'":           {":2:", ".netrc"},
		"[[file]]\nurl = 'https://m.example/f'":                            {":1: sha256"},
		"[[image]]\nref = 'https://Registry/x'":                            {":2:", "docker pull"},
	} {
		_, err := loadWith(t, text, "")
		for _, want := range append(wants, "bundle.toml:", "fix:") {
			if fault.CodeOf(err) != fault.CodeInput || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hidden") {
				t.Errorf("%q: want %q in: %v", text, want, err)
			}
		}
	}
}

func TestLockSurvivesSavingButNotDamage(t *testing.T) {
	artifact := content.Artifact{Kind: content.KindFile, File: "a'b\"é", SHA256: someDigest, Size: 4, Text: "one\r\ntwo\x00'''",
		Place: &content.Placement{Format: content.FormatTarGz, Move: []content.Move{{From: "a", To: "b"}}}}
	lock := Lock{Inputs: map[string]string{"b": "2", "a": "1"}}
	lock.Target.Arch = []string{content.ArchX86}
	lock.Components = []content.Component{{Kind: content.KindFile, Artifacts: []content.Artifact{artifact, artifact}}}
	encoded, err := lock.Encode()
	if err != nil {
		t.Fatal(err)
	}
	text, path := string(encoded), filepath.Join(t.TempDir(), "bundle.lock")
	for saved, complaint := range map[string]string{
		text: "",
		"\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"):        "",
		text[:strings.LastIndex(text, "[[component.artifact]]")]: "cut short",
		strings.Replace(text, "size = 4", "size = 5", 1):         "edited",
		strings.Replace(text, "format = 1", "format = 2", 1):     "newer Ferry",
		"<<<<<<< HEAD\n" + text:                                  "bundle.lock:1:",
	} {
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := ReadLock(path)
		if complaint == "" && (err != nil || !cmp.Equal(got.Release, lock.Release) || !cmp.Equal(got.Inputs, lock.Inputs)) {
			t.Errorf("got %+v, %v from:\n%s", got, err, saved)
		}
		if complaint != "" && (fault.CodeOf(err) != fault.CodeInput || !strings.Contains(err.Error(), complaint)) {
			t.Errorf("want %q in: %v", complaint, err)
		}
	}
}

func TestAStoredDigestOfRequirementsAsWrittenStillHolds(t *testing.T) {
	const stored = "425bf259bf79c73a59eb8af36b187927770ecf3e730f95e50d16de08cb86dbcf"
	for requirements, holds := range map[string]bool{"# ours\nPyYAML==6.0.2\n\nsix": true, "# ours\nPyYAML==6.0.1\n\nsix": false} {
		m, err := loadWith(t, "[python]\nversion = '3.11'\npackages = ['Jinja2']\nrequirements = ['requirements.txt']\n", requirements)
		if err != nil {
			t.Fatal(err)
		}
		inputs, _ := m.Inputs()
		lock := &Lock{Inputs: map[string]string{"wheel": stored}}
		if m.Migrate(lock, inputs); (lock.Inputs["wheel"] == inputs["wheel"]) != holds {
			t.Errorf("%q: want %t", requirements, holds)
		}
	}
}
