package index

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"ferry/fetch"
	"ferry/internal/content"
)

const ownToken, otherToken = "x7Qp2LmZ9aT4vB1c", "Hh3kW8sD5nY6eR0u"

var standIn = regexp.MustCompile(`HIDDEN-PYTHON-TOKEN-[0-9a-f-]+`)

// userWith returns the client and the indexes of someone whose pip has one, and whose cache is empty.
func userWith(t *testing.T, address string) (*fetch.Client, []Index) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "PIP_") || strings.HasPrefix(name, "UV_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("UV_NO_CONFIG", "1")
	t.Setenv("PIP_CONFIG_FILE", os.DevNull)
	t.Setenv("PIP_INDEX_URL", address)
	client, err := fetch.NewClient(fetch.Options{CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	indexes, err := Choose(client, Settings{})
	if err != nil {
		t.Fatal(err)
	}
	return client, indexes
}

func TestTokenInThePathIsSentButNotShown(t *testing.T) {
	routes := http.NewServeMux()
	server := httptest.NewServer(routes)
	defer server.Close()
	for _, token := range []string{ownToken, otherToken} {
		routes.HandleFunc("/"+token+"/simple/app/", func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `<a href="../../files/app-1.whl"></a><a href="%s/%s/files/app-2%%2Bcpu.whl"></a>`, server.URL, token)
		})
		routes.HandleFunc("/"+token+"/files/", func(http.ResponseWriter, *http.Request) {})
	}
	client, indexes := userWith(t, server.URL+"/"+ownToken+"/simple")
	files, _, err := indexes[0].Files(t.Context(), client, "app", func(string) bool { return true })
	if err != nil || len(files) != 2 {
		t.Fatalf("got %v, %v", files, err)
	}
	if shown := fmt.Sprint(indexes, files); strings.Contains(shown, ownToken) || standIn.ReplaceAllString(files[1].URL, "*") != server.URL+"/*/files/app-2%2Bcpu.whl" {
		t.Errorf("got %s", shown)
	}

	colleague, _ := userWith(t, server.URL+"/"+otherToken+"/simple")
	for _, address := range []string{files[0].URL, files[1].URL, server.URL + "/" + ownToken + "/files/of-an-earlier-lock.whl"} {
		if _, err := colleague.Artifact(t.Context(), content.Artifact{URL: address}); err != nil {
			t.Error(err)
		}
	}

	stranger, _ := userWith(t, "http://elsewhere.example/"+otherToken+"/simple")
	if _, err := stranger.Artifact(t.Context(), content.Artifact{URL: files[0].URL}); !strings.Contains(fmt.Sprint(err), "with your own token") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyWhatLooksLikeATokenIsHidden(t *testing.T) {
	for path, want := range map[string]string{
		"/artifactory/api/pypi/pypi-remote-python3/simple":  "",
		"/repository/internationalization-team/simple":      "",
		"/api/v4/projects/12345678/packages/pypi/simple":    "",
		"/t/ab-0f8fad5b-d9cb-469f-a165-70867728950e/simple": "/t/*/simple",
		"/" + ownToken + "/" + otherToken + "/" + ownToken:  "/*/*/*",
	} {
		const host = "https://index.example"
		if _, indexes := userWith(t, host+path); standIn.ReplaceAllString(string(indexes[0]), "*") != host+cmp.Or(want, path) {
			t.Errorf("%s became %s", path, indexes[0])
		}
	}
}

func TestTwoTokensOfOneHostAreToldApartInAnyOrder(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.Path) }))
	defer server.Close()
	own, other := server.URL+"/"+ownToken+"/simple", server.URL+"/"+otherToken+"/simple"
	locker, _ := userWith(t, own)
	pinned := locker.AdoptRegistry(fetch.PythonIndex, other)
	builder, _ := userWith(t, other)
	builder.AdoptRegistry(fetch.PythonIndex, own)
	for _, client := range []*fetch.Client{locker, builder} {
		file, err := client.Artifact(t.Context(), content.Artifact{URL: pinned})
		if asked, _ := os.ReadFile(file.Path); err != nil || string(asked) != "/"+otherToken+"/simple" {
			t.Errorf("asked for %s: %v", asked, err)
		}
	}
}
