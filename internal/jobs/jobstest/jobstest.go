// Package jobstest stands in for a cluster's masters, so that tests can plant logs that no real job would write.
package jobstest

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"ferry/internal/jobs"
	"ferry/internal/rest"
)

// File is a file in HDFS. Its folders take its owner and time.
type File struct {
	Owner, Text string
	Modified    time.Time
}

// Masters is a standby and an active master.
type Masters struct {
	Files   map[string]File
	Running []rest.Application
	Site    *jobs.Site

	mu sync.Mutex
}

// New starts them, for the user ann.
func New(t testing.TB) *Masters {
	m := &Masters{Files: map[string]File{}}
	standby := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { refuse(w, "StandbyException") }))
	active := httptest.NewServer(m)
	t.Cleanup(func() { standby.Close(); active.Close() })
	addresses := []string{standby.Listener.Addr().String(), active.Listener.Addr().String()}
	m.Site = &jobs.Site{
		HDFS: &rest.HDFS{NameNodes: addresses, User: "ann"}, Scheduler: rest.Scheduler{Masters: addresses},
		Settings: map[string]string{"fs.defaultFS": "hdfs://ferry"},
	}
	return m
}

type object = map[string]any

func refuse(w http.ResponseWriter, exception string) {
	w.WriteHeader(http.StatusForbidden)
	_ = json.NewEncoder(w).Encode(object{"RemoteException": object{"exception": exception}})
}

func (m *Masters) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	path := strings.TrimPrefix(r.URL.Path, "/webhdfs/v1")
	file, exists := m.Files[path]
	switch operation := r.FormValue("op"); {
	case path == "/json/":
		_ = json.NewEncoder(w).Encode(object{"status": "ALIVE", "activeapps": m.Running})
	case operation == "LISTSTATUS_BATCH":
		_ = json.NewEncoder(w).Encode(m.list(path, r.FormValue("startAfter")))
	case operation == "DELETE":
		maps.DeleteFunc(m.Files, func(name string, _ File) bool { return strings.HasPrefix(name+"/", path+"/") })
	case operation == "OPEN" && exists:
		_, _ = w.Write([]byte(file.Text))
	default:
		refuse(w, "FileNotFoundException")
	}
}

// list gives three entries at a time.
func (m *Masters) list(folder, after string) object {
	entries := map[string]rest.Entry{}
	for path, file := range m.Files {
		inside, isInside := strings.CutPrefix(path, folder+"/")
		if name, _, deeper := strings.Cut(inside, "/"); isInside && name > after {
			kind := map[bool]string{false: "FILE", true: "DIRECTORY"}[deeper]
			entries[name] = rest.Entry{Name: name, Owner: file.Owner, Type: kind, Modified: rest.Millis(file.Modified.UnixMilli())}
		}
	}
	var batch []rest.Entry
	for _, name := range slices.Sorted(maps.Keys(entries))[:min(3, len(entries))] {
		batch = append(batch, entries[name])
	}
	listing := object{"partialListing": object{"FileStatuses": object{"FileStatus": batch}}, "remainingEntries": len(entries) - len(batch)}
	return object{"DirectoryListing": listing}
}
