package conda

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"ferry/fetch"
	"ferry/fetch/fetchtest"
	"ferry/internal/content"
	"ferry/manifest"
	"ferry/test/harness"
)

func TestPrivateChannelKeepsItsSecrets(t *testing.T) {
	harness.Slow(t)
	harness.NeedTool(t, "micromamba")
	site := fetchtest.NewSite(t)
	record := func(build, glibc string) string {
		file := "python-3.11.1-" + build + ".conda"
		site.Put("/forge/linux-64/"+file, []byte(build))
		return fmt.Sprintf(`%q: {"name": "python", "version": "3.11.1", "build": %q, "build_number": %[2]s, "subdir": "linux-64",
			"depends": ["__glibc >=%s"], "size": 1, "sha256": %q}`, file, build, glibc, fetchtest.SHA256([]byte(build)))
	}
	site.Put("/forge/linux-64/repodata.json", []byte(`{"packages.conda": {`+record("1", "2.17")+", "+record("2", "2.28")+`}}`))
	site.Put("/forge/noarch/repodata.json", []byte(`{"packages.conda": {"pip-1-0.conda": {"name": "pip", "version": "1", "build": "0", "build_number": 0, "subdir": "noarch", "depends": [], "noarch": "python"}}}`))
	guard := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var hasToken bool
		r.URL.Path, hasToken = strings.CutPrefix(r.URL.Path, "/t/s3cr3t")
		if !hasToken {
			r.URL.Path, hasToken = strings.CutPrefix(r.URL.Path, "/s3cr3tZq7x0Kd2Lm9")
		}
		if _, password, _ := r.BasicAuth(); password != "s3cr3t" && !hasToken {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		site.ServeHTTP(w, r)
	}))
	defer guard.Close()

	for _, channel := range []string{strings.Replace(guard.URL, "://", "://builder:s3cr3t@", 1) + "/forge", guard.URL + "/t/s3cr3t/forge", guard.URL + "/s3cr3tZq7x0Kd2Lm9/forge"} {
		client, err := fetch.NewClient(fetch.Options{CacheDir: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		python, err := Resolve(t.Context(), client, fetch.Runtime{
			Section: manifest.Section{Kind: content.KindPython, Runtime: &manifest.Runtime{Version: "3.11", Channel: channel}},
			Target:  content.Target{Arch: []string{content.ArchX86}, Glibc: "2.17"},
		})
		want := regexp.MustCompile("^" + guard.URL + `(/HIDDEN-[^/]+)?/forge/linux-64/python-3.11.1-1.conda$`)
		if err != nil || len(python.Artifacts) != 1 || !want.MatchString(python.Artifacts[0].URL) {
			t.Errorf("%s: want %s, the build for the target's glibc; got %+v, %v", channel, want, python.Artifacts, err)
		}
	}
}
