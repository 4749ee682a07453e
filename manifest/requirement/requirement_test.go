package requirement

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

var digest = strings.Repeat("ab", 32)

type files map[string]string

// read writes the files into the working folder, and reads one of them.
func read(t *testing.T, reader Reader, first string, all files) (Set, error) {
	t.Chdir(t.TempDir())
	for name, text := range all {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o750), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	reader.AddFile(filepath.FromSlash(first), false)
	set, problems := reader.Result()
	return set, errors.Join(problems...)
}

func expect(t *testing.T, got []Requirement, err error, want ...string) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	for _, r := range got {
		texts = append(texts, filepath.ToSlash(strings.TrimSpace(fmt.Sprintf("%s %s %s", r.Origin, r, r.Source.URL+r.Source.Path))))
	}
	if diff := cmp.Diff(want, texts); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestLines(t *testing.T) {
	t.Setenv("WANTED", "1.5")
	set, err := read(t, Reader{}, "r.txt", files{"dist/Own_Lib-1.0-py3-none-any.whl": "", "r.txt": `# a comment \
Scikit_Learn >= 1.2 , < 2   # why
requests [socks, security] (==2.31.*) ; python_version < "3.12" and os_name != 'a-b'
six==${WANTED} \
    --hash=sha256:` + strings.ToUpper(digest) + ` \
    --hash sha256:` + digest + `
    # via other
.\dist\Own_Lib-1.0-py3-none-any.whl[fast] ; os_name == "posix"
tool[x] @ https://files.example/main.zip ; os_name == "posix"
https://files.example/old_one-2.0.tar.gz#sha256=` + digest + `
-e git+https://files.example/x.git@v1#egg=Forked
--index-url=https://mirror.example/simple --trusted-host mirror.example
--extra-index-url "https://more.example/simple"
--pre
`})
	expect(t, set.Requirements, err,
		"r.txt:2 scikit-learn>=1.2,<2",
		`r.txt:3 requests[socks, security]==2.31.* ; python_version < "3.12" and os_name != 'a-b'`,
		"r.txt:4 six==1.5",
		`r.txt:8 own-lib[fast]==1.0 ; os_name == "posix" dist/Own_Lib-1.0-py3-none-any.whl`,
		`r.txt:9 tool[x] ; os_name == "posix" https://files.example/main.zip`,
		"r.txt:10 old-one==2.0 https://files.example/old_one-2.0.tar.gz#sha256="+digest,
		"r.txt:11 forked git+https://files.example/x.git@v1#egg=Forked")
	if got := set.Requirements[2].Hashes; !slices.Equal(got, []string{"sha256:" + digest, "sha256:" + digest}) {
		t.Errorf("hashes are %q", got)
	}
	if set.Index.Address != "https://mirror.example/simple" || set.ExtraIndexes[0].Address != "https://more.example/simple" || !set.Prereleases {
		t.Errorf("options are %+v", set)
	}
}

func TestEncodings(t *testing.T) {
	const text = "six==1.16.0\r\n"
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	wide, _ := utf32.UTF32(utf32.LittleEndian, utf32.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{text, little, big, wide, "\xef\xbb\xbf" + text, "six==1.16.0 # caf\xe9\r", "six==1.16.0\u00a0"} {
		set, err := read(t, Reader{}, "r.txt", files{"r.txt": saved})
		expect(t, set.Requirements, err, "r.txt:1 six==1.16.0")
	}
}

func TestIncludesStartFromTheIncludingFile(t *testing.T) {
	set, err := read(t, Reader{}, "sub/b.txt", files{
		"a.txt": "wrong", "sub/b.txt": "-r a.txt\n--requirement=a.txt\n-c ../limits.txt", "sub/a.txt": "right", "limits.txt": "numpy[x]<2",
	})
	expect(t, set.Requirements, err, "sub/a.txt:1 right")
	expect(t, set.Constraints, err, "limits.txt:1 numpy<2")
	if len(set.Files) != 3 {
		t.Errorf("the set depends on %q", set.Files)
	}
}

func TestPyproject(t *testing.T) {
	set, err := read(t, Reader{Extras: []string{"all", "dev"}}, "pyproject.toml", files{"pyproject.toml": `[project]
name = "My_Job"
dependencies = ["pandas>=2"]
optional-dependencies = {all = ["my-job[ml]"], ml = ["xgboost"], docs = ["sphinx"]}
[dependency-groups]
dev = ["ruff", {include-group = "test"}]
test = ["pytest", {include-group = "dev"}]
[tool.uv]
constraint-dependencies = ["numpy<2"]
`})
	expect(t, set.Requirements, err, "pyproject.toml:3 pandas>=2", "pyproject.toml:6 ruff", "pyproject.toml:4 xgboost", "pyproject.toml:7 pytest")
	expect(t, set.Constraints, err, "pyproject.toml:9 numpy<2")
}

func TestLocalProjects(t *testing.T) {
	project := files{
		"r.txt": "-e . ; os_name == 'posix'\njob", "pyproject.toml": "[project]\nname = 'job'\ndependencies = ['six']",
		"src/job.py": "", "env/pyvenv.cfg": "", "env/site.py": "", "build/lib/job.py": "",
	}
	set, err := read(t, Reader{}, "r.txt", project)
	expect(t, set.Requirements, err, "pyproject.toml:3 six")
	expect(t, set.LeftOut, err, "r.txt:1 job ; os_name == 'posix' .")

	set, err = read(t, Reader{Build: []string{"job"}}, "r.txt", project)
	expect(t, set.Requirements, err, "r.txt:1 job ; os_name == 'posix' .", "r.txt:2 job")
	if want := []string{"r.txt", "pyproject.toml", filepath.Join("src", "job.py")}; !slices.Equal(set.Files, want) {
		t.Errorf("the set depends on %q", set.Files)
	}
}

func TestPylock(t *testing.T) {
	set, err := read(t, Reader{Extras: []string{"ml"}}, "pylock.prod.toml", files{"pylock.prod.toml": `lock-version = "1.0"
default-groups = ["main"]
[[packages]]
name = "six"
version = "1.16.0"
marker = "'main' in dependency_groups and 'ml' in extras and 'docs' in extras"
wheels = [{url = "https://files.example/six-1.16.0-py3-none-any.whl", hashes = {sha256 = "` + digest + `", md5 = "00"}}]
[[packages]]
name = "forked"
vcs = {type = "git", url = "https://files.example/x.git", commit-id = "1"}
`})
	expect(t, set.Requirements, err,
		`pylock.prod.toml:4 six==1.16.0 ; os_name == "posix" and os_name == "posix" and os_name != "posix"`,
		"pylock.prod.toml:9 forked git+https://files.example/x.git")
	if got := set.Requirements[0].Hashes; !slices.Equal(got, []string{"sha256:" + digest}) {
		t.Errorf("hashes are %q", got)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"r.txt", "six\nnumpy=1.26\npandas 2", `r.txt:2: "numpy=1.26" is not a requirement`},
		{"r.txt", "six\nnumpy=1.26\npandas 2", `r.txt:3: "pandas 2"`},
		{"r.txt", "-r r.txt", "r.txt:1: the includes form a circle"},
		{"r.txt", "\n-r gone.txt", "r.txt:2: open gone.txt"},
		{"r.txt", "-r https://builder:secret@files.example/r.txt", "on the web cannot be included"},
		{"r.txt", "--index https://builder:secret@mirror.example", "unknown flag: --index"},
		{"r.txt", "-i a https://builder:secret@mirror.example", "unexpected"},
		{"r.txt", "x @ https://builder:se%cret@files.example/x.whl", "is not a requirement"},
		{"r.txt", "https://builder:secret@files.example/main.zip", "cannot tell which package"},
		{"r.txt", "six==1 --hash=md5:00", "is not a SHA-256"},
		{"r.txt", "six==1\n  --hash=sha256:" + digest, "r.txt:2: this hash follows no requirement"},
		{"r.txt", "six @ file:///croot/six_1644875935023/work", "for a package from an index"},
		{"r.txt", "-e .", "must be built to learn what it needs"},
		{"r.txt", "s\x00i\x00x\x00", "save it as UTF-8"},
		{"r.txt", "\xff\xfea\x00\r\x00\n\x00tqdm\n", "r.txt:2: the file is UTF-16, and this line is in another encoding"},
		{"r.txt", "\xfe\xff\x00asix\n", "r.txt:1: the file is UTF-16"},
		{"r.txt", "\xff\xfea\x00\x65\x221\x00", `"a≥1" is not a requirement`},
		{"r.txt", "煴浤", "is not a requirement"},
		{"uv.lock", "", "uv export"},
		{"pyproject.toml", "[tool.poetry.dependencies]\nsix = '^1'", "poetry export"},
		{"pyproject.toml", "[project]\ndependencies = ['ours']\n[tool.uv.sources]\nours = {git = 'x'}", "tool.uv.sources.ours"},
		{"pyproject.toml", "[project]\ndynamic = ['dependencies']", "project.dynamic lists dependencies"},
		{"pyproject.toml", "[tool.ruff]", "lists no [project] dependencies"},
		{"pyproject.toml", "\n[project", "pyproject.toml:2"},
		{"pylock.toml", "lock-version = '2.0'", "reads version 1"},
	} {
		_, err := read(t, Reader{}, c.name, files{c.name: c.text})
		if text := fmt.Sprint(err); !strings.Contains(text, c.want) || strings.Contains(text, "builder:") {
			t.Errorf("%q: got %s, want %q", c.text, text, c.want)
		}
	}
}

// What is passed on to the resolver is one line that names a package, and reads back the same.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a[b]>=1,<2 ; os_name == 'x'", "a @ https://files.example/a-1-py3-none-any.whl", "a\n-r b", "a;\r-i x", "./a-1\n--pre-py3-none-any.whl", "./a-1 x-py3-none-any.whl"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		first, err := parse(text, "")
		if err != nil || first.Name == "" {
			return
		}
		second, err := parse(first.String(), "")
		if err != nil || second.String() != first.String() || strings.ContainsAny(first.String(), "\r\n") {
			t.Errorf("%q reads as %q, and that as %q, %v", text, first, second, err)
		}
	})
}
