package pypi

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ferry/fetch"
	"ferry/fetch/pypi/index"
	"ferry/fetch/pypi/indextest"
	"ferry/fetch/pypi/uv"
	"ferry/internal/content"
	"ferry/internal/term"
	"ferry/manifest"
	"ferry/test/harness"
)

// uvWheel is fetched once, into the usual cache. Each site starts with a cache that holds nothing else.
var uvWheel = sync.OnceValues(func() (fetch.File, error) {
	client, err := fetch.NewClient(fetch.Options{})
	if err != nil {
		return fetch.File{}, err
	}
	indexes, err := index.Choose(client, index.Settings{})
	if err != nil {
		return fetch.File{}, err
	}
	return uv.Download(context.Background(), client, indexes)
})

// site is a folder with a manifest, and the outcome of resolving it.
type site struct {
	t          *testing.T
	dir, cache string
	// target and section are the bodies of [target] and [python].
	target, python, section string
	// spark is the version to take from the index, if any.
	spark   string
	request Request

	locked content.Component
	said   string
	err    error
}

// realSite uses the real index and the usual cache.
func realSite(t *testing.T) *site {
	harness.Slow(t)
	return &site{t: t, dir: t.TempDir(), python: "3.11.9", request: Request{MayBuild: true}}
}

func newSite(t *testing.T, behaviour indextest.Behaviour, files ...indextest.File) (*site, *indextest.Server) {
	s, server := realSite(t), indextest.Serve(t, behaviour, files...)
	s.cache, s.section = t.TempDir(), fmt.Sprintf("index = %q\n", server.URL)
	wheel, err := uvWheel()
	must(t, err)
	body, err := os.Open(wheel.Path)
	must(t, err)
	defer body.Close()
	_, err = s.client().Add(t.Context(), body)
	must(t, err)
	return s, server
}

func siteWith(t *testing.T, files ...indextest.File) *site {
	s, _ := newSite(t, indextest.Behaviour{}, files...)
	return s
}

func (s *site) client() *fetch.Client {
	client, err := fetch.NewClient(fetch.Options{CacheDir: s.cache, BaseDir: s.dir})
	must(s.t, err)
	return client
}

func (s *site) write(name, text string) *site {
	path := filepath.Join(s.dir, name)
	must(s.t, os.MkdirAll(filepath.Dir(path), 0o750))
	must(s.t, os.WriteFile(path, []byte(text), 0o600))
	return s
}

// require resolves the lines of a requirements file.
func (s *site) require(lines ...string) *site {
	return s.write("requirements.txt", strings.Join(lines, "\n")).resolve(`requirements = "requirements.txt"`)
}

// resolve adds keys to [python] for one run.
func (s *site) resolve(keys string) *site {
	s.t.Helper()
	text := fmt.Sprintf("[target]\n%s\n[python]\nversion = %q\n%s%s\n", s.target, s.python, s.section, keys)
	if s.spark != "" {
		text += fmt.Sprintf("[spark]\nversion = %q\n", s.spark)
	}
	m, err := manifest.Load(filepath.Join(s.write("bundle.toml", text).dir, "bundle.toml"))
	if s.err = err; err != nil {
		return s
	}
	var said strings.Builder
	request, client := s.request, s.client()
	request.Manifest, request.Python, request.UI = m, &content.Component{Version: s.python}, term.New(&said, &said)
	if s.spark != "" {
		spark, err := Spark(s.t.Context(), client, m)
		must(s.t, err)
		request.Spark = &spark
	}
	s.locked, s.err = Wheels(s.t.Context(), client, request)
	s.said = said.String()
	return s
}

// keepPins makes the last outcome the previous lock of the next runs.
func (s *site) keepPins() *site {
	previous := s.locked
	s.request.Previous = &previous
	return s
}

// expect compares the locked files, without ".whl" and a pure wheel's tags, and with "@ARCH" where one is set.
func (s *site) expect(files ...string) *site {
	s.t.Helper()
	must(s.t, s.err)
	var got []string
	for _, a := range s.locked.Artifacts {
		name := strings.TrimSuffix(strings.TrimSuffix(a.File, ".whl"), "-py3-none-any")
		got = append(got, strings.TrimSuffix(name+"@"+a.Arch, "@"))
	}
	if diff := cmp.Diff(files, got); diff != "" {
		s.t.Fatalf("locked files (-want +got):\n%s%s", diff, s.said)
	}
	return s
}

func (s *site) artifact(name string) content.Artifact {
	s.t.Helper()
	must(s.t, s.err)
	for _, a := range s.locked.Artifacts {
		if a.Name == name {
			return a
		}
	}
	return content.Artifact{}
}

func (s *site) expectSaid(phrases ...string) *site {
	s.t.Helper()
	must(s.t, s.err)
	contains(s.t, s.said, phrases...)
	return s
}

func (s *site) expectNoWarning() *site {
	s.t.Helper()
	if strings.Contains(s.said, "warning") {
		s.t.Fatalf("unexpected %s", s.said)
	}
	return s
}

func (s *site) expectFailure(phrases ...string) {
	s.t.Helper()
	contains(s.t, fmt.Sprint(s.err), phrases...)
}

func contains(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("%q is not in:\n%s", phrase, text)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var wheel = indextest.Wheel

const bothArchitectures = `arch = ["x86_64", "aarch64"]`
