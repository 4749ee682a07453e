package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/renameio/v2"

	"ferry/fetch/maven"
	"ferry/fetch/pypi/index"
)

const mirrorDelay = 30 * time.Millisecond

// mirror serves the tarballs under /dist, and the registries' answers, each fetched once and kept, under /simple and /maven.
type mirror struct {
	address, folder string
	// upstreams has the address behind each first part of a path. Index pages add the hosts of their files.
	upstreams sync.Map
	// fetched counts the requests that went out, which a timed run may not cause.
	fetched atomic.Int64
}

// answer is kept beside the body.
type answer struct {
	Status int
	Type   string
}

func (b *bench) mirror() *mirror {
	listener := get(new(net.ListenConfig).Listen(b.ctx, "tcp4", "127.0.0.1:0"))
	m := &mirror{address: "http://" + listener.Addr().String(), folder: b.kept("mirror", func(string) {})}
	m.upstreams.Store("simple", string(index.Public()))
	m.upstreams.Store("maven", get(maven.CentralURL(b.ctx)))
	routes := http.NewServeMux()
	routes.Handle("GET /dist/", http.StripPrefix("/dist/", http.FileServer(http.Dir(b.tarballs()))))
	routes.HandleFunc("GET /{registry}/{path...}", m.serve)
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(mirrorDelay)
		routes.ServeHTTP(w, r)
	})}
	go func() { _ = server.Serve(listener) }()
	b.later(func() { _ = server.Close() })
	return m
}

var fileLink = regexp.MustCompile(`(href="|"url": ?")https://([a-z0-9.-]+)/`)

func (m *mirror) serve(w http.ResponseWriter, r *http.Request) {
	accept, isPage := "*/*", r.PathValue("registry") == "simple" && strings.HasSuffix(r.URL.Path, "/")
	if isPage {
		accept = r.Header.Get("Accept")
	}
	path := fmt.Sprintf("%s/%x", m.folder, sha256.Sum256([]byte(accept+r.URL.Path)))
	var kept answer
	text, err := os.ReadFile(path + ".json")
	if err != nil {
		text, err = m.fetch(r, accept, path)
	}
	if err == nil {
		err = json.Unmarshal(text, &kept)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	w.Header().Set("Content-Type", kept.Type)
	switch {
	case kept.Status != http.StatusOK:
		w.WriteHeader(kept.Status)
	case isPage:
		page, _ := os.ReadFile(path)
		if link := fileLink.FindSubmatch(page); link != nil {
			m.upstreams.Store(string(link[2]), "https://"+string(link[2]))
			page = bytes.ReplaceAll(page, []byte("https://"+string(link[2])+"/"), []byte(m.address+"/"+string(link[2])+"/"))
		}
		_, _ = w.Write(page)
	default:
		http.ServeFile(w, r, path)
	}
}

// fetch keeps an answer, unless it is a passing failure.
func (m *mirror) fetch(r *http.Request, accept, path string) ([]byte, error) {
	m.fetched.Add(1)
	upstream, known := m.upstreams.Load(r.PathValue("registry"))
	if !known {
		return nil, fmt.Errorf("no registry is known as %s", r.PathValue("registry"))
	}
	address := upstream.(string) + (&url.URL{Path: "/" + r.PathValue("path")}).EscapedPath()
	request, err := http.NewRequestWithContext(context.WithoutCancel(r.Context()), http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", accept)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusTooManyRequests {
		return nil, fmt.Errorf("%s: %s", address, response.Status)
	}
	text, _ := json.Marshal(answer{response.StatusCode, response.Header.Get("Content-Type")})
	if err := m.keep(path, response.Body); err != nil {
		return nil, err
	}
	return text, m.keep(path+".json", bytes.NewReader(text))
}

func (m *mirror) keep(path string, body io.Reader) error {
	file, err := renameio.TempFile(m.folder, path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if _, err := io.Copy(file, body); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}
