package maven

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"deps.dev/util/maven"

	"ferry/fetch"
	"ferry/manifest"
)

// relay makes every download for Maven, from the repository that Maven names in the request. Whatever Maven takes is checked,
// cached and added to the cargo. So the JVM needs no credentials, proxy or certificates.
type relay struct {
	// ctx outlives each request, since the store remembers a failure.
	ctx      context.Context
	cargo    *cargo
	platform platform
	// workingDirectory is what a relative file URL starts from.
	workingDirectory string
	// readers has a reader for each repository, by its key in the request path.
	// It fetches the POMs below each plugin ahead of Maven, which asks for them one by one.
	readers memo[string, *reader]
	ahead   sync.WaitGroup

	mu sync.Mutex
	// settings and model are what Maven posted.
	settings *settings
	model    *effectiveModel
	mappings []directoryMapping
	// repositories contains the remote repositories that were opened, and displayURLs each URL without its secrets.
	repositories map[manifest.MavenRepository]bool
	displayURLs  map[string]string
	// pinnedListings names the modules for which Maven got only the versions of the previous lock.
	pinnedListings []string
	// problems holds the failures that Maven sees only as a status code.
	problems []error
}

// listen serves on loopback, under a path that other users of this machine cannot guess.
func (r *relay) listen() (address string, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	r.repositories, r.displayURLs = map[manifest.MavenRepository]bool{}, map[string]string{}
	prefix := "/" + rand.Text() + "/"
	server := &http.Server{Handler: http.StripPrefix(prefix, r), ReadHeaderTimeout: time.Minute}
	go server.Serve(listener) //nolint:errcheck // it ends when the server is closed
	return "http://" + listener.Addr().String() + prefix, func() {
		_ = server.Shutdown(r.ctx) // it fails only when the lock is interrupted
		r.ahead.Wait()
	}, nil
}

func (r *relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	switch err := r.serve(w, request); {
	case errors.Is(err, fetch.ErrNotFound):
		http.NotFound(w, request)
	case err != nil:
		r.mu.Lock()
		defer r.mu.Unlock()
		r.problems = append(r.problems, err)
		w.WriteHeader(http.StatusBadGateway)
	}
}

// receiveDocument stores the settings or the model. A Maven that a plugin forks does not replace the settings.
func (r *relay) receiveDocument(request *http.Request) error {
	document, err := io.ReadAll(request.Body)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if request.URL.Path == "model" {
		err = xml.Unmarshal(document, &r.model)
	} else if r.settings == nil {
		err = xml.Unmarshal(document, &r.settings)
	}
	if err != nil {
		return fmt.Errorf("cannot parse Maven's effective %s: %w", request.URL.Path, err)
	}
	return nil
}

// takeModel returns the model that was posted since the last call, or nil.
func (r *relay) takeModel() *effectiveModel {
	r.mu.Lock()
	defer r.mu.Unlock()
	model := r.model
	r.model = nil
	return model
}

// getReader decodes a key that extension/RelayTransport.java wrote.
func (r *relay) getReader(key string) (*reader, error) {
	return r.readers.get(key, func() (*reader, error) {
		decoded, err := base64.RawURLEncoding.DecodeString(key)
		id, address, found := strings.Cut(string(decoded), "\n")
		repository := maven.Repository{ID: maven.String(id), URL: maven.String(address)}
		// Maven looks for a parent before it interpolates the URL, and then continues with the next repository.
		if err != nil || !found || repository.URL.ContainsProperty() {
			return nil, fetch.ErrNotFound
		}
		sources, err := r.openRepositories([]maven.Repository{repository})
		return &reader{store: r.cargo.store.withSources(sources), platform: r.platform}, err
	})
}

func (r *relay) serve(w http.ResponseWriter, request *http.Request) error {
	// Maven takes the checksum from this header, and then asks for no checksum file.
	const checksumHeader = "X-Checksum-Sha1"
	if request.Method == http.MethodPost {
		return r.receiveDocument(request)
	}
	// After an error Maven tries the next repository, which must not answer in place of the one that failed.
	if r.failures() != nil {
		w.WriteHeader(http.StatusBadGateway)
		return nil
	}
	key, filePath, _ := strings.Cut(request.URL.Path, "/")
	repository, err := r.getReader(key)
	if err != nil {
		return err
	}
	if dir, name := path.Split(filePath); name == metadataFile {
		listing, err := r.listing(repository.store, path.Clean(dir))
		if err == nil {
			w.Header().Set(checksumHeader, sha1OfText(listing))
			http.ServeContent(w, request, name, time.Time{}, strings.NewReader(listing))
		}
		return err
	}
	c, ok := parsePath(filePath)
	if !ok {
		return fetch.ErrNotFound
	}
	f, err := repository.store.get(r.ctx, c)
	if err != nil {
		return err
	}
	if c.extension == extPOM && pluginName.MatchString(c.artifact) {
		r.ahead.Go(func() { repository.prefetch(r.ctx, []dependency{{coordinate: c}}, nil) })
	}
	r.cargo.addFile(c, f)
	w.Header().Set(checksumHeader, f.sha1)
	http.ServeFile(w, request, f.local)
	return nil
}

func (r *relay) failures() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return errors.Join(distinct(r.problems)...)
}
