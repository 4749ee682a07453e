// Package serve offers a release's wheels and Maven files over HTTP, read-only.
package serve

import (
	"context"
	"errors"
	"html/template"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"ferry/internal/content"
)

// Source is a release and the way to its files.
type Source struct {
	Release *content.Release
	Has     func(content.Artifact) bool
	Open    func(content.Artifact) (io.ReadCloser, error)
}

var (
	// These are the two pages of PEP 503.
	projectList = template.Must(template.New("").Parse(`<!DOCTYPE html>
{{range $name, $_ := .}}<a href="{{$name}}/">{{$name}}</a><br>
{{end}}`))
	fileList = template.Must(template.New("").Parse(`<!DOCTYPE html>
{{range .}}<a href="../../wheels/{{.File}}#sha256={{.SHA256}}">{{.File}}</a><br>
{{end}}`))
)

// Handler serves a Python index at /simple/ and a Maven repository at /maven/.
// A path only ever selects an artifact; it never reaches the file system.
func Handler(source Source) http.Handler {
	files, projects := map[string]content.Artifact{}, map[string][]content.Artifact{}
	for _, component := range source.Release.Components {
		for _, a := range component.Artifacts {
			switch {
			case a.Place == nil || !source.Has(a):
			case component.Kind == content.KindWheel:
				files["/wheels/"+a.File], projects[a.Name] = a, append(projects[a.Name], a)
			case component.Kind == content.KindMaven:
				files["/maven/"+a.Place.To] = a
			}
		}
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /simple/{$}", func(w http.ResponseWriter, _ *http.Request) { _ = projectList.Execute(w, projects) })
	mux.HandleFunc("GET /simple/{project}/{$}", func(w http.ResponseWriter, r *http.Request) {
		if wheels := projects[content.FoldName(r.PathValue("project"))]; wheels != nil {
			_ = fileList.Execute(w, wheels)
		} else {
			http.NotFound(w, r)
		}
	})
	mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		if artifact, found := files[r.URL.Path]; found {
			source.send(w, r, artifact)
		} else {
			http.NotFound(w, r)
		}
	})
	return mux
}

func (s Source) send(w http.ResponseWriter, r *http.Request, artifact content.Artifact) {
	file, err := s.Open(artifact)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	defer func() { _ = file.Close() }()
	w.Header().Set("Content-Type", "application/octet-stream")
	// With the length stated, a client notices a file that damage cut short.
	w.Header().Set("Content-Length", strconv.FormatInt(artifact.Size, 10))
	if r.Method != http.MethodHead {
		_, _ = io.Copy(w, file)
	}
}

// Run serves until ctx ends.
func Run(ctx context.Context, listener net.Listener, source Source) error {
	server := &http.Server{Handler: Handler(source), ReadHeaderTimeout: 30 * time.Second, IdleTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
