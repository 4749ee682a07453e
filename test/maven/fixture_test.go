package maven_test

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ferry/fetch"
	"ferry/internal/content"
	"ferry/internal/unpack"
	"ferry/manifest"
	"ferry/test/harness"
)

const (
	// libraryGroup is the group of everything in a fixture's repositories.
	libraryGroup = "library"
	// privateRepository requires the user "builder" with privatePassword.
	privateRepository, privatePassword = "private", "open-sesame"
	// rejectingRepository fails the test if it gets any request.
	rejectingRepository = "rejecting"
	// compileStep makes a module with the packaging pom download its dependencies.
	compileStep = "<build><plugins><plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version><executions><execution>" +
		"<phase>compile</phase><goals><goal>compile</goal></goals></execution></executions></plugin></plugins></build>"
)

// projectFixture is a manifest's directory, with a home directory and loopback repositories.
type projectFixture struct {
	t                   *testing.T
	dir, serverURL      string
	cacheDirectory      string
	additionalVariables []string
}

func newProjectFixture(t *testing.T, manifestText string) *projectFixture {
	f := &projectFixture{t: t, dir: newSite(t, manifestText)}
	harness.NeedTool(t, "javac")
	client, err := fetch.NewClient(fetch.Options{})
	must(t, err)
	f.cacheDirectory = filepath.Dir(client.ToolDir())
	files := http.FileServer(http.Dir(filepath.Join(f.dir, "repositories")))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, _, _ := strings.Cut(r.URL.Path[1:], "/")
		if _, password, _ := r.BasicAuth(); name == privateRepository && password != privatePassword {
			w.Header().Set("WWW-Authenticate", `Basic realm="private"`)
			w.WriteHeader(http.StatusUnauthorized)
		} else if name == rejectingRepository {
			t.Errorf("unexpected request for %s", r.URL)
			w.WriteHeader(http.StatusBadRequest)
		} else {
			files.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	f.serverURL = server.URL
	return f
}

func formatElement(name string, children ...string) string {
	return "<" + name + ">" + strings.Join(children, "") + "</" + name + ">"
}

// formatKey takes "artifact:version", or "artifact" for a managed version.
func formatKey(id string) string {
	artifact, version, _ := strings.Cut(id, ":")
	if version != "" {
		version = formatElement("version", version)
	}
	return formatElement("groupId", libraryGroup) + formatElement("artifactId", artifact) + version
}

func formatDependencies(ids ...string) string {
	var elements []string
	for _, id := range ids {
		elements = append(elements, formatElement("dependency", formatKey(id)))
	}
	return formatElement("dependencies", elements...)
}

func formatProfile(id string, children ...string) string {
	return "<profile><id>" + id + "</id>" + strings.Join(children, "") + "</profile>"
}

// formatModule returns a POM that compiles no source file.
func formatModule(artifact string, children ...string) string {
	return "<project><modelVersion>4.0.0</modelVersion><groupId>example</groupId><artifactId>" + artifact + "</artifactId><version>1</version>" +
		"<packaging>pom</packaging>" + strings.Join(children, "") + "</project>"
}

func (f *projectFixture) formatRepository(name string, children ...string) string {
	return "<repository><id>" + name + "</id><url>" + f.serverURL + "/" + name + "</url>" + strings.Join(children, "") + "</repository>"
}

func (f *projectFixture) writeFile(name, text string) {
	f.t.Helper()
	write(f.t, filepath.Join(f.dir, name), text)
}

// publishLibrary writes a POM, and a jar whose content identifies the repository.
func (f *projectFixture) publishLibrary(repository, id string, children ...string) {
	artifact, version, _ := strings.Cut(id, ":")
	base := path.Join("repositories", repository, libraryGroup, artifact, version, artifact+"-"+version)
	f.writeFile(base+".pom", "<project><modelVersion>4.0.0</modelVersion>"+formatKey(id)+strings.Join(children, "")+"</project>")
	var jar strings.Builder
	archive := zip.NewWriter(&jar)
	_, err := archive.Create(repository)
	must(f.t, err)
	must(f.t, archive.Close())
	f.writeFile(base+".jar", jar.String())
}

func (f *projectFixture) runCommand(command *exec.Cmd) harness.Result {
	f.t.Helper()
	command.Env = append(os.Environ(), "HOME="+filepath.Join(f.dir, "home"), "FERRY_CACHE="+f.cacheDirectory, "MAVEN_ARGS=", "MAVEN_OPTS=-XX:TieredStopAtLevel=1")
	command.Env = append(command.Env, f.additionalVariables...)
	return harness.Run(f.t, command)
}

func (f *projectFixture) runBundle(args ...string) harness.Result {
	f.t.Helper()
	return f.runCommand(harness.Command(f.t, f.dir, "ferry-bundle", args...))
}

func (f *projectFixture) readLock() *manifest.Lock {
	f.t.Helper()
	lock, err := manifest.ReadLock(filepath.Join(f.dir, "bundle.lock"))
	must(f.t, err)
	return lock
}

// listLockedLibraries returns the SHA-256 of each POM and jar of libraryGroup, by file name.
func (f *projectFixture) listLockedLibraries() map[string]string {
	digests := map[string]string{}
	for _, a := range f.readLock().Artifacts() {
		if isLibraryFile(a.File) {
			digests[path.Base(a.File)] = a.SHA256
		}
	}
	return digests
}

func isLibraryFile(file string) bool {
	return strings.HasPrefix(file, libraryGroup+"/") && (path.Ext(file) == ".jar" || path.Ext(file) == ".pom")
}

// compareWithMaven builds the projects with the unmodified Maven of the lock, and expects it to download the locked libraries.
// The lock's other files replace Central.
func (f *projectFixture) compareWithMaven(projects ...string) {
	t, dir := f.t, f.t.TempDir()
	t.Helper()
	client, err := fetch.NewClient(fetch.Options{CacheDir: f.cacheDirectory, BaseDir: f.dir})
	must(t, err)
	root, err := os.OpenRoot(dir)
	must(t, err)
	defer root.Close()
	for _, a := range f.readLock().Artifacts() {
		if a.Place == nil || strings.HasPrefix(a.File, libraryGroup+"/") || a.Kind == content.KindSpark {
			continue
		}
		file, err := client.Artifact(t.Context(), a)
		must(t, err)
		blob, err := os.Open(file.Path)
		must(t, err)
		must(t, unpack.Place(t.Context(), unpack.Folder{Root: root, FinalPath: dir}, a, blob))
		must(t, blob.Close())
	}
	write(t, filepath.Join(dir, "conf", "settings.xml"), "<settings><mirrors><mirror><id>locked</id><mirrorOf>central</mirrorOf><url>file://"+dir+"</url></mirror></mirrors></settings>")
	home := filepath.Join(f.dir, "home")
	for _, project := range projects {
		command := exec.CommandContext(t.Context(), "env", "MAVEN_OPTS=-XX:TieredStopAtLevel=1 -Duser.home="+home, filepath.Join(dir, "bin", "mvn"), "-B", "-ntp", "clean", "install")
		command.Dir = filepath.Join(f.dir, project)
		f.runCommand(command).OK()
	}
	expected, cache := map[string]string{}, os.DirFS(filepath.Join(home, ".m2", "repository"))
	must(t, fs.WalkDir(cache, libraryGroup, func(file string, _ fs.DirEntry, err error) error {
		if err != nil || !isLibraryFile(file) {
			return err
		}
		data, err := fs.ReadFile(cache, file)
		expected[path.Base(file)] = fmt.Sprintf("%x", sha256.Sum256(data))
		return err
	}))
	if diff := cmp.Diff(expected, f.listLockedLibraries()); diff != "" {
		t.Errorf("libraries (-mvn +lock):\n%s", diff)
	}
}
