package maven

import (
	"archive/zip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ferry/fetch"
	"ferry/internal/content"
	"ferry/internal/term"
	"ferry/manifest"
)

// site stands in for a remote repository. Its artifacts are all in the group "t", and written as "name:version".
type site struct {
	*httptest.Server
	mu    sync.Mutex
	files map[string]string
	// guard, if set, may answer a request itself.
	guard func(http.ResponseWriter, *http.Request) (answered bool)
}

func newSite(t *testing.T) *site {
	s := &site{files: map[string]string{}}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.guard != nil && s.guard(w, r) {
			return
		}
		if body, found := s.files[r.URL.Path[1:]]; found {
			fmt.Fprint(w, body)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) put(file, body string) {
	s.files[file], s.files[file+".sha1"] = body, sha1OfText(body)
}

func (s *site) remove(file string) {
	delete(s.files, file)
	delete(s.files, file+".sha1")
}

// publish adds a POM with the given elements, and a jar unless it has the packaging pom.
func (s *site) publish(id string, elements ...string) {
	name, version, _ := strings.Cut(id, ":")
	base := fmt.Sprintf("t/%s/%s/%[1]s-%[2]s", name, version)
	s.put(base+".pom", "<project>"+key(id)+strings.Join(elements, "")+"</project>")
	if !slices.Contains(elements, packagingPOM) {
		s.put(base+".jar", buildJar("classes of "+id))
	}
}

// buildJar returns an archive with one uncompressed entry.
func buildJar(body string) string {
	var jar strings.Builder
	archive := zip.NewWriter(&jar)
	entry, _ := archive.CreateHeader(&zip.FileHeader{Name: "entry"}) // a strings.Builder accepts every write
	_, _ = io.WriteString(entry, body)
	_ = archive.Close()
	return jar.String()
}

func (s *site) list(name string, versions ...string) {
	s.put("t/"+name+"/maven-metadata.xml", "<metadata><versioning><versions><version>"+strings.Join(versions, "</version><version>")+"</version></versions></versioning></metadata>")
}

const packagingPOM = "<packaging>pom</packaging>"

func tag(name string, body ...string) string {
	return "<" + name + ">" + strings.Join(body, "") + "</" + name + ">"
}

func key(id string) string {
	name, version, _ := strings.Cut(id, ":")
	return tag("groupId", "t") + tag("artifactId", name) + tag("version", version)
}

func on(id string, elements ...string) string {
	return tag("dependency", key(id), strings.Join(elements, ""))
}
func needs(dependencies ...string) string { return tag("dependencies", dependencies...) }
func manages(dependencies ...string) string {
	return tag("dependencyManagement", needs(dependencies...))
}
func imports(id string) string { return on(id, tag("type", "pom"), tag("scope", "import")) }
func without(name string) string {
	return tag("exclusions", tag("exclusion", tag("groupId", "t"), tag("artifactId", name)))
}

// desk is a user with an empty home and cache, and no Maven.
type desk struct {
	t        *testing.T
	dir      string
	request  Request
	progress strings.Builder
	offline  bool
}

func newDesk(t *testing.T) *desk {
	d := &desk{t: t, dir: t.TempDir()}
	for _, name := range []string{"HOME", "USERPROFILE", "PATH"} {
		t.Setenv(name, d.dir)
	}
	return d
}

func (d *desk) write(name, text string) {
	d.t.Helper()
	file := filepath.Join(d.dir, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		d.t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		d.t.Fatal(err)
	}
}

func (d *desk) open(text string) (*fetch.Client, *manifest.Manifest, error) {
	d.write("bundle.toml", text)
	client, err := fetch.NewClient(fetch.Options{CacheDir: filepath.Join(d.dir, "cache"), BaseDir: d.dir, Offline: d.offline})
	if err != nil {
		d.t.Fatal(err)
	}
	m, err := manifest.Load(filepath.Join(d.dir, "bundle.toml"))
	return client, m, err
}

func (d *desk) try(text string) (content.Component, error) {
	client, m, err := d.open(text)
	if err != nil {
		return content.Component{}, err
	}
	d.request.Manifest, d.request.UI = m, term.New(&d.progress, &d.progress)
	components, _, err := Repository(d.t.Context(), client, d.request)
	if err != nil {
		return content.Component{}, err
	}
	return components[0], nil
}

func (d *desk) lock(text string) content.Component {
	d.t.Helper()
	repository, err := d.try(text)
	if err != nil {
		d.t.Fatal(err)
	}
	return repository
}

func (d *desk) fails(text string, phrases ...string) error {
	d.t.Helper()
	_, err := d.try(text)
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			d.t.Fatalf("want an error with %q, got %v", phrase, err)
		}
	}
	return err
}

// asking returns a [maven] section. More keys may follow it.
func (s *site) asking(ids ...string) string {
	return fmt.Sprintf("[maven]\nrepositories = %q\n", s.URL) + packages(ids...)
}

func packages(ids ...string) string {
	if len(ids) == 0 {
		return ""
	}
	return `packages = ["t:` + strings.Join(ids, `", "t:`) + "\"]\n"
}

// wantFiles compares the names of the files with one extension, without it.
func wantFiles(t *testing.T, repository content.Component, extension, want string) {
	t.Helper()
	var got []string
	for _, a := range repository.Artifacts {
		if name, found := strings.CutSuffix(path.Base(a.Place.To), "."+extension); found && strings.HasPrefix(a.Place.To, "t/") {
			got = append(got, name)
		}
	}
	if diff := cmp.Diff(want, strings.Join(got, " ")); diff != "" {
		t.Errorf("%s files (-want +got):\n%s", extension, diff)
	}
}

func fileOf(t *testing.T, repository content.Component, file string) content.Artifact {
	t.Helper()
	i := slices.IndexFunc(repository.Artifacts, func(a content.Artifact) bool { return a.File == file })
	if i < 0 {
		t.Fatalf("the repository lacks %s", file)
	}
	return repository.Artifacts[i]
}
