package build

import (
	"crypto/sha1"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"ferry/fetch/fetchtest"
	"ferry/test/harness"
)

func TestInitNeverReplacesAManifest(t *testing.T) {
	p := newProject(t)
	p.run("lock").Expect(2, "ferry-bundle init")
	p.run("init", "--registries-only").Expect(0, "ferry-bundle lock")
	p.run("init").Expect(2, "exists already")
	if text := p.read("bundle.toml"); strings.Contains(text, `"apache"`) || !strings.Contains(text, `"pypi"`) {
		t.Errorf("got:\n%s", text)
	}
}

func TestSameLockSameBytes(t *testing.T) {
	first, second := newProject(t), newProject(t)
	first.write("bundle.toml", first.tinyPublishers(fetchtest.NewPublisher(t))+"[[file]]\npath = 'models/churn.bin'\n")
	first.write("models/churn.bin", strings.Repeat("weights", 1<<19))
	first.build().OK()

	// Another folder, cache, clock, umask, number of cores and order of downloads.
	for _, name := range []string{"bundle.toml", "bundle.lock", "models/churn.bin"} {
		second.write("deeper/"+name, first.read(name))
	}
	second.must(os.Chtimes(filepath.Join(second.dir, "deeper/models/churn.bin"), time.Time{}, time.Unix(1e9, 0)))
	second.env = []string{"TZ=Pacific/Kiritimati", "GOMAXPROCS=1"}
	time.Sleep(time.Second)
	cmd := second.command("build", "-f", "deeper/bundle.toml", "--locked", "--key", filepath.Join(first.dir, "key"), "-o", "out.tar")
	shell := exec.Command(harness.NeedTool(t, "sh"), append([]string{"-c", `umask 077; exec "$@"`, "sh"}, cmd.Args...)...)
	shell.Dir, shell.Env = cmd.Dir, cmd.Env
	harness.Run(t, shell).OK()
	if first.read("out.tar") != second.read("out.tar") {
		t.Error("the same lock and key gave other bytes")
	}

	second.must(os.Remove(filepath.Join(second.dir, "deeper/bundle.lock")))
	second.build("-f", "deeper/bundle.toml").OK()
	unsigned := func(p *project) string {
		return p.read("out.tar")[:strings.LastIndex(p.read("out.tar"), "signatures/")]
	}
	if first.read("bundle.lock") != second.read("deeper/bundle.lock") || unsigned(first) != unsigned(second) {
		t.Error("a second person got another lock, or other bytes before the signature")
	}
}

func TestPublishersEvidenceTravels(t *testing.T) {
	p, publisher := newProject(t), fetchtest.NewPublisher(t)
	p.write("bundle.toml", p.tinyPublishers(publisher))
	p.build().OK()
	p.Requests()
	standings := func(result harness.Result) [2]int {
		return [2]int{strings.Count(result.Stdout, `"authenticated"`), strings.Count(result.Stdout, `"supplied by the operator"`)}
	}
	if got := standings(p.verify("--publishers", "--json").OK()); got != [2]int{0, 7} {
		t.Errorf("with no key, authenticated and not: %v", got)
	}
	if got := standings(p.verify("--publisher-key", strings.ToLower(publisher.Fingerprint), "--json").OK()); got != [2]int{3, 4} {
		t.Errorf("with the key, authenticated and not: %v", got)
	}
	harness.Install(t, p.dir, "verify", "out.tar", "--trust", "allowed_signers", "--publisher-key", strings.Repeat("A", 40)).
		Expect(0, publisher.Fingerprint, "supplied by the operator", "signed nothing")
	p.verify("--publisher-key", "843C48A565F8F04B").Expect(2, "fingerprint")
	if n := len(p.Requests()); n > 0 {
		t.Errorf("verify made %d requests", n)
	}
}

func TestChangedFilesAreNoticed(t *testing.T) {
	p := newProject(t)
	p.write("bundle.toml", remoteFile(p.Put("/remote.bin", []byte("remote")), "remote")+"[[file]]\npath = 'local.bin'\n")
	p.write("local.bin", "first edition")
	p.build("--offline").Expect(1, "remote.bin", "--offline")
	p.build("--locked").Expect(2, "ferry-bundle lock")
	p.run("lock").Expect(0, "Wrote bundle.lock")

	p.write("local.bin", "other edition")
	p.build("--locked").Expect(2, "what changed: file")
	p.write("local.bin", "first edition")
	p.write(filepath.Join(p.cache, "sha256", fetchtest.SHA256([]byte("remote"))), "rotten")
	p.build("--locked", "--offline").Expect(1, "remote.bin", "--offline")
	p.expectNoOutput()

	p.build("--locked").OK()
	p.write("local.bin", "other edition")
	p.build("--offline").Expect(0, "Wrote bundle.lock")
	p.verify().OK()
	if bundle := p.read("out.tar"); !strings.Contains(bundle, "other edition") || strings.Contains(bundle, "first edition") {
		t.Error("the bundle has the old file")
	}
}

func TestAChangeToOneOfTwoEqualFilesIsNoticed(t *testing.T) {
	p := newProject(t)
	p.write("bundle.toml", "[[file]]\npath = 'a.conf'\n[[file]]\npath = 'b.conf'\n")
	p.write("a.conf", "port=1")
	p.write("b.conf", "port=1")
	p.run("lock").OK()
	p.write("b.conf", "port=2")
	p.build("--locked").Expect(2, "what changed: file")
	p.build().Expect(0, "Wrote bundle.lock")
	if !strings.Contains(p.read("out.tar"), "port=2") {
		t.Error("the bundle has the old file")
	}
}

func TestBuildSaysWhichPinsItMoved(t *testing.T) {
	p := newProject(t)
	p.PutStandalone("20260814", fetchtest.Tarball(t, map[string]string{"python/NOTICE": "python"}), "3.11.13", "3.12.11")
	const manifest = "python = {version = %q, source = 'standalone', mirror = %q}"
	p.write("bundle.toml", fmt.Sprintf(manifest, "3.11", p.URL))
	p.run("lock").OK()
	p.write("bundle.toml", fmt.Sprintf(manifest, "3.12", p.URL))
	p.build().Expect(0, "Moved python cpython from 3.11.13 to 3.12.11.")
}

func TestInputsAreNeverOverwritten(t *testing.T) {
	p := newProject(t)
	p.write("bundle.toml", "[[file]]\npath = 'model.bin'\n")
	p.write("model.bin", "weights")
	p.must(os.Symlink(".", filepath.Join(p.dir, "here")))
	for _, output := range []string{"key", "key.pub", "allowed_signers", "here/key", "bundle.toml", "./bundle.lock", "model.bin"} {
		p.build("-o", output).Expect(2, "would replace")
	}
	for _, output := range []string{".", p.home} {
		p.build("-o", output).Expect(2, "is a folder", filepath.Join(output, "bundle.tar"))
	}
	p.build("-o", "missing/out.tar").Expect(2, "missing")
}

func TestInterruptedBuildLeavesNothing(t *testing.T) {
	p := newProject(t)
	p.write("bundle.toml", "[[file]]\npath = 'large.bin'\n")
	p.write("large.bin", "")
	p.must(os.Truncate(filepath.Join(p.dir, "large.bin"), 1<<30))
	if peak := p.run("lock").OK().PeakMemory; peak > 100<<20 {
		t.Errorf("lock held %d MiB", peak>>20)
	}
	cmd := p.command(buildArgs...)
	p.must(cmd.Start())
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if started, _ := filepath.Glob(filepath.Join(p.dir, ".*")); len(started) > 0 {
			break
		}
	}
	p.must(cmd.Process.Signal(os.Interrupt))
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("got %s", cmd.ProcessState)
	}
	p.expectNoOutput()
}

func TestTwoBuildsShareACache(t *testing.T) {
	p := newProject(t)
	p.write("bundle.toml", p.tinyPublishers(fetchtest.NewPublisher(t)))
	other := p.command("build", "--key", "key", "-o", "other.tar")
	p.must(other.Start())
	p.build().OK()
	p.must(other.Wait())
	if p.read("out.tar") != p.read("other.tar") {
		t.Error("the bundles differ")
	}
}

func TestCredentialsStayOutOfEverything(t *testing.T) {
	p := newProject(t)
	guard := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "s3cr3t" || r.URL.Path == "/model.bin" && r.URL.RawQuery != "sig=s3cr3t" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		p.ServeHTTP(w, r)
	}))
	defer guard.Close()
	p.URL = guard.URL
	text := p.tinyPublishers(fetchtest.NewPublisher(t)) + remoteFile(p.Put("/model.bin", []byte("weights"))+"?sig=s3cr3t", "weights")
	p.write("bundle.toml", text)
	p.run("lock").Expect(1, "401", ".netrc")

	p.write("bundle.toml", strings.ReplaceAll(text, "://", "://builder:s3cr3t@"))
	seen := p.run("lock").OK().String()
	p.cache = t.TempDir()
	seen += p.build("--locked").OK().String()

	p.write("bundle.toml", text)
	p.write(filepath.Join(p.home, ".netrc"), "machine 127.0.0.1 login builder password s3cr3t\n")
	p.cache = t.TempDir()
	seen += p.build("--locked").OK().String()
	if strings.Contains(seen+p.read("bundle.lock")+p.read("out.tar"), "s3cr3t") {
		t.Error("the secret is in the output, the lock or the bundle")
	}
}

func TestATokenInAPathStaysOutOfEverything(t *testing.T) {
	const token = "Zq7x0Kd2Lm9Pw4Rt"
	p := newProject(t)
	guard := httptest.NewServer(http.StripPrefix("/"+token, p))
	defer guard.Close()
	p.URL = guard.URL + "/" + token
	const file = "/model-20270102120000.bin" // a name may look like a token
	p.write("bundle.toml", p.tinyPublishers(fetchtest.NewPublisher(t))+remoteFile(p.Put(file, []byte("weights")), "weights"))
	seen := p.run("lock").OK().String()

	// A lock that has the token loses it in an upgrade.
	p.write("bundle.lock", regexp.MustCompile(`HIDDEN-[^/]+`).ReplaceAllString(p.read("bundle.lock"), token))
	seen += p.run("lock", "--upgrade").OK().String()

	p.cache = t.TempDir()
	seen += p.build("--locked").OK().String()
	p.cache = t.TempDir()
	p.Remove(file)
	seen += p.build("--locked").Expect(1, "/HIDDEN-TOKEN"+file+": not found").String()
	for what, text := range map[string]string{"output": seen, "lock": p.read("bundle.lock"), "bundle": p.read("out.tar")} {
		if strings.Contains(text, token) {
			t.Errorf("the token is in the %s", what)
		}
	}
}

func TestProxy(t *testing.T) {
	p := newProject(t)
	p.Put("/model.bin", []byte("weights"))
	p.write("bundle.toml", remoteFile("http://files.invalid/model.bin", "weights"))
	p.env = []string{"HTTP_PROXY=" + strings.Replace(p.URL, "://", "://builder:s3cr3t@", 1)}
	p.build().OK()
	if request := p.Requests()[0]; request.Host != "files.invalid" || request.Header.Get("Proxy-Authorization") == "" {
		t.Errorf("the proxy saw %+v", request)
	}
}

func TestRegistryLoginsAreFoundAgainForALockedBuild(t *testing.T) {
	p := newProject(t)
	for name, data := range map[string]string{"a-1.jar": "classes", "a-1.pom": "<project><groupId>g</groupId><artifactId>a</artifactId><version>1</version></project>"} {
		p.Put("/g/a/1/"+name, []byte(data))
		p.Put("/g/a/1/"+name+".sha1", fmt.Appendf(nil, "%x", sha1.Sum([]byte(data))))
	}
	p.write(filepath.Join(p.home, ".m2/settings.xml"), `<settings>
		<mirrors><mirror><id>corp</id><mirrorOf>*</mirrorOf><url>`+p.URL+`</url></mirror></mirrors>
		<servers><server><id>corp</id><username>builder</username><password>s3cr3t</password></server></servers></settings>`)
	p.write("bundle.toml", "maven.packages = ['g:a:1']")
	p.run("lock").OK()
	p.Requests()
	p.cache = t.TempDir()
	p.build("--locked").OK()
	if _, password, _ := p.Requests()[0].BasicAuth(); password != "s3cr3t" {
		t.Errorf("the download's password was %q", password)
	}
}
