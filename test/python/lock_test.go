package python

import (
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ferry/fetch/pypi/indextest"
)

var wheel = indextest.Wheel

func TestOnlyUpgradeMovesAPin(t *testing.T) {
	p := newProject(t)
	server := indextest.Serve(t, indextest.Behaviour{}, wheel("a-1"), wheel("b-1"), wheel("c-1"))
	p.manifest("index = %q\nrequirements = 'deps/all.txt'", server.URL)
	p.write("deps/all.txt", "a\n-r more.txt\n")
	p.write("deps/more.txt", "b\n")
	p.run("lock").OK()

	server.Publish(wheel("a-2"), wheel("b-2"))
	p.write("deps/more.txt", "b\nc\n")
	p.build("--locked").Expect(2, "out of date", "wheel")
	p.build().OK()
	p.expectWheels("a-1 b-1 c-1")
	p.run("lock", "--upgrade", "B").OK()
	p.build("--locked", "--offline").OK()
	p.expectWheels("a-1 b-2 c-1")
	p.run("lock", "--upgrade").OK()
	p.build("--locked").OK()
	p.expectWheels("a-2 b-2 c-1")
}

func TestTheBuilderLendsNothingToTheLock(t *testing.T) {
	p := newProject(t)
	server := indextest.Serve(t, indextest.Behaviour{}, wheel("a-1"))
	p.manifest("index = %q\npackages = 'a'", server.URL)
	p.run("lock").OK()
	want := p.read("bundle.lock")

	stray := wheel("a-9")
	folder := filepath.Dir(p.write("stray/"+stray.Name, string(stray.Body)))
	p.write("uv.toml", "[pip]\nno-index = true\n")
	p.env = []string{
		"PATH=" + t.TempDir(), "PIP_FIND_LINKS=" + folder, "UV_FIND_LINKS=" + folder, "UV_CONSTRAINT=" + p.write("limits.txt", "a>5"),
		"PIP_EXTRA_INDEX_URL=" + indextest.Serve(t, indextest.Behaviour{}, stray).URL,
	}
	must(t, os.Remove(filepath.Join(p.dir, "bundle.lock")))
	p.run("lock").OK()
	if got := p.read("bundle.lock"); got != want {
		t.Errorf("without Python and with stray settings, the lock is\n%s\nand not\n%s", got, want)
	}
}

func TestLoginsAreUsedAndNeverKept(t *testing.T) {
	const secret = "Sesame4471"
	withLogin := func(address string) string { return strings.Replace(address, "://", "://builder:"+secret+"@", 1) }
	for name, configure := range map[string]func(p *project, index string){
		"manifest": func(p *project, index string) { p.manifest("packages = 'a'\nindex = %q", withLogin(index)) },
		"netrc": func(p *project, index string) {
			p.env = []string{"PIP_INDEX_URL=" + index, "NETRC=" + p.write("netrc", "machine 127.0.0.1 login builder password "+secret)}
		},
		"pip.conf": func(p *project, index string) {
			p.env = []string{"PIP_CONFIG_FILE=" + p.write("pip.conf", "[global]\nindex-url = "+withLogin(index)), "PIP_INDEX_URL="}
		},
		"uv.toml": func(p *project, index string) {
			settings := p.write("user.toml", fmt.Sprintf("[[index]]\nname = 'in-house'\nurl = %q\ndefault = true", index))
			p.env = []string{"UV_CONFIG_FILE=" + settings, "UV_INDEX_IN_HOUSE_USERNAME=builder", "UV_INDEX_IN_HOUSE_PASSWORD=" + secret}
		},
		"requirements": func(p *project, index string) {
			p.manifest("requirements = %q", p.write("r.txt", "--index-url "+strings.Replace(withLogin(index), secret, "${SECRET}", 1)+"\na"))
			p.env = []string{"SECRET=" + secret}
		},
		"direct address": func(p *project, index string) {
			p.manifest("packages = %q", withLogin(strings.TrimSuffix(index, "simple"))+"files/a-1-py3-none-any.whl?token="+secret)
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.manifest("packages = 'a'\nindex = %q", indextest.Serve(t, indextest.Behaviour{}, wheel("a-0")).URL)
			p.run("lock").OK() // which leaves uv in the cache, for the index below lacks it

			server := indextest.Serve(t, indextest.Behaviour{Login: "builder:" + secret}, wheel("a-1"))
			p.manifest("packages = 'a'")
			configure(p, server.URL)
			said := p.run("lock", "--upgrade").OK().String()
			p.env = append(p.env, "FERRY_CACHE="+t.TempDir()) // so that building needs the login too
			said += p.build("--locked").OK().String()
			p.expectWheels("a-1")
			for what, text := range map[string]string{"output": said, "lock": p.read("bundle.lock"), "bundle": p.read("out.tar")} {
				if strings.Contains(text, secret) {
					t.Errorf("the %s holds the password", what)
				}
			}
		})
	}
}

func TestPipsProxyAndAuthorityApply(t *testing.T) {
	p := newProject(t)
	plain, err := url.Parse(indextest.Serve(t, indextest.Behaviour{}, wheel("a-1")).URL)
	must(t, err)
	p.manifest("packages = 'a'\nindex = %q", plain)
	p.run("lock").OK() // which leaves uv in the cache

	// The proxy speaks TLS under a certificate of its own, and alone knows where the index is.
	proxy := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: plain.Host}))
	defer proxy.Close()
	authority := p.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw})))
	p.env = []string{"PIP_CERT=", "PIP_CONFIG_FILE=" + p.write("pip.conf", "[global]\nproxy = "+proxy.URL)}
	p.manifest("packages = 'a'\nindex = 'http://index.localhost:1/simple'")
	p.run("lock").Expect(1, "certificate")
	p.write("pip.conf", p.read("pip.conf")+"\ncert = "+authority)
	p.run("lock").OK()
	p.env = append(p.env, "FERRY_CACHE="+t.TempDir())
	p.build("--locked").OK()
	p.expectWheels("a-1")
}

func TestBuildRunsNoPackageCode(t *testing.T) {
	p := newProject(t)
	p.manifest("packages = 'unicodecsv==0.14.1'\nbuild = 'unicodecsv'")
	p.build().Expect(2, "run 'ferry-bundle lock' first")
	p.run("lock").Expect(0, "Building a wheel")
	p.build("--locked", "--offline").OK()
	p.expectWheels("unicodecsv-0.14.1")
}

func TestBuildListsWhatHostsMustHave(t *testing.T) {
	p := newProject(t)
	p.manifest("packages = 'lightgbm==4.5.0'")
	if said := p.build().Expect(0, "must have libgomp.so.1, for lightgbm: libgomp1 on Debian").Stdout; strings.Contains(said, "libstdc++") {
		t.Errorf("a library of every Linux is listed:\n%s", said)
	}
}

func TestProjectSettingsMakeTheLockStale(t *testing.T) {
	p := newProject(t)
	p.env = []string{"PIP_INDEX_URL=" + indextest.Serve(t, indextest.Behaviour{}, wheel("ours-99")).URL}
	private := indextest.Serve(t, indextest.Behaviour{}, wheel("ours-1"))
	p.manifest("requirements = 'requirements.txt'")
	p.write("requirements.txt", "ours")
	p.run("lock").OK()

	p.write("Pipfile", fmt.Sprintf("[[source]]\nurl = %q", private.URL))
	p.build("--locked").Expect(2, "out of date", "wheel")
	p.run("lock").Expect(2, "Pipfile: source.url")
	p.write("uv.toml", fmt.Sprintf("extra-index-url = [%q]", private.URL))
	p.build("--locked").Expect(2, "out of date", "wheel")
	p.build().OK()
	p.expectWheels("ours-1")
}
