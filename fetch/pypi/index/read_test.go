package index

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"ferry/fetch"
)

func serve(t *testing.T, handler http.HandlerFunc) (*fetch.Client, string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := fetch.NewClient(fetch.Options{CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	return client, server.URL
}

func TestLinksAreReadFromWhereThePageEndedUp(t *testing.T) {
	client, address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/simple/a/" {
			http.Redirect(w, r, "/moved/deep/a/", http.StatusFound)
			return
		}
		_, _ = io.WriteString(w, `<A HREF="../a-1%2Bcpu.whl#sha256=AB" data-requires-python="&gt;=3.8" data-dist-info-metadata="sha256=00">x</A>
			<base href="/files/"><a href='a-2.whl#md5=00' data-yanked data-core-metadata=false><a href="skipped.egg"><a name=top>`)
	})
	files, found, err := Index(address+"/simple").Files(t.Context(), client, "a", func(name string) bool { return name != "skipped.egg" })
	want := []File{
		{Name: "a-1+cpu.whl", URL: address + "/moved/deep/a-1%2Bcpu.whl", Digest: fetch.SHA256("ab"), RequiresPython: ">=3.8", HasMetadata: true},
		{Name: "a-2.whl", URL: address + "/files/a-2.whl", Yanked: true},
	}
	if diff := cmp.Diff(want, files); diff != "" || !found || err != nil {
		t.Errorf("%v, %v (-want +got):\n%s", found, err, diff)
	}
}

func TestRemoteReadsLikeTheFile(t *testing.T) {
	source := rand.NewChaCha8([32]byte{1})
	body, random := make([]byte, 3*window+17), rand.New(source)
	_, _ = source.Read(body)
	client, address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
	})
	remote, err := OpenRemote(t.Context(), client, address)
	if err != nil {
		t.Fatal(err)
	}
	for range 20 {
		offset, got := random.IntN(len(body)), make([]byte, random.IntN(2*window))
		n, err := remote.ReadAt(got, int64(offset))
		if want := body[offset:min(offset+len(got), len(body))]; !bytes.Equal(got[:n], want) || (err == io.EOF) != (n < len(got)) {
			t.Fatalf("%d bytes at %d: read %d, %v", len(got), offset, n, err)
		}
	}
}

func TestIncompletePagesAreRefused(t *testing.T) {
	var page string
	client, address := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) })
	readPage := func(text string) error {
		page = text
		_, _, err := Index(address).Files(t.Context(), client, "a", func(string) bool { return true })
		return err
	}
	const link = `<a href="a-1-py3-none-any.whl">a-1-py3-none-any.whl</a>`
	const document = "<!DOCTYPE html>\n<html><head><title>Links for a</title></head><body>" + link + "<br/>\n" + link + "</body>"
	for length := range len(document) {
		if readPage(document[:length]) == nil {
			t.Errorf("accepted %q", document[:length])
		}
	}
	for _, text := range []string{link + link[:20], link + link[:40], "Service unavailable", `{"files": []}`, "<html><body><h1>Please sign in</h1></body></html>"} {
		if readPage(text) == nil {
			t.Errorf("accepted %q", text)
		}
	}
	for _, text := range []string{document, document + "</html>\n", link + "\n", "<html><body></body></html>", "<html><body><h1>Links for a</h1></body></html>"} {
		if err := readPage(text); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}
