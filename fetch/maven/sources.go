package maven

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"deps.dev/util/maven"
	"github.com/google/osv-scalibr/clients/datasource"

	"ferry/fetch"
	"ferry/internal/fault"
	"ferry/internal/pomfile"
	"ferry/manifest"
)

// source is a repository to read: an address without credentials, or a folder.
type source struct {
	url, dir string
	// These are the repository's policies.
	releasesDisabled, snapshotsDisabled bool
}

func (s source) String() string { return cmp.Or(s.url, s.dir) }

func (s source) allowsVersion(version string) bool {
	if strings.HasSuffix(version, snapshotSuffix) {
		return !s.snapshotsDisabled
	}
	return !s.releasesDisabled
}

// sourcesFor returns the manifest's repositories, or else those of Maven's default settings files.
func sourcesFor(ctx context.Context, client *fetch.Client, m *manifest.Manifest) ([]source, error) {
	user, err := loadSettings(pomfile.FindDefaultSettings())
	if err != nil {
		return nil, err
	}
	return user.listSources(ctx, client, m, nil)
}

// listSources returns the manifest's repositories, or else those of the active profiles, then declared, then Central.
func (s *settings) listSources(ctx context.Context, client *fetch.Client, m *manifest.Manifest, declared []maven.Repository) ([]source, error) {
	central, err := CentralURL(ctx)
	if err != nil {
		return nil, err
	}
	known := slices.Concat(s.repositories(), declared, []maven.Repository{{ID: manifest.MavenCentral, URL: maven.String(central)}})
	withID := func(id maven.String) maven.Repository {
		return known[slices.IndexFunc(known, func(r maven.Repository) bool { return r.ID == id })]
	}
	var chosen []maven.Repository
	if m.Maven != nil && len(m.Maven.Repositories) > 0 {
		for _, address := range m.Maven.Repositories {
			if address == manifest.MavenCentral {
				chosen = append(chosen, s.route(withID(manifest.MavenCentral))...)
			} else {
				chosen = append(chosen, maven.Repository{ID: s.idOf(address), URL: maven.String(address)})
			}
		}
	} else {
		for _, r := range known {
			chosen = append(chosen, s.route(withID(r.ID))...) // the first of an id replaces the others
		}
	}
	var sources []source
	for _, r := range chosen {
		opened, err := s.open(client, r)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(sources, opened) {
			sources = append(sources, opened)
		}
	}
	return sources, nil
}

// route returns the repository or its mirror, or nothing if the settings block it.
func (s *settings) route(r maven.Repository) []maven.Repository {
	switch m, mirrored := s.mirrorOf(r); {
	case !mirrored:
		return []maven.Repository{r}
	case m.Blocked.Boolean():
		return nil
	default:
		r.ID, r.URL = m.ID, m.URL
		return []maven.Repository{r}
	}
}

// idOf finds the name under which the settings know an address, and so may hold its login.
func (s *settings) idOf(address string) maven.String {
	known := s.repositories()
	for _, m := range s.Mirrors {
		known = append(known, maven.Repository{ID: m.ID, URL: m.URL})
	}
	for _, r := range known {
		if strings.TrimRight(expandSetting(r.URL), "/") == strings.TrimRight(address, "/") {
			return r.ID
		}
	}
	return ""
}

func (s *settings) open(client *fetch.Client, r maven.Repository) (source, error) {
	address := strings.TrimRight(expandSetting(r.URL), "/")
	opened := source{releasesDisabled: !r.Releases.Enabled.Boolean(), snapshotsDisabled: !r.Snapshots.Enabled.Boolean()}
	parsed, err := url.Parse(address)
	switch path, isFile := strings.CutPrefix(address, "file:"); {
	case isFile && filepath.VolumeName(strings.TrimLeft(path, "/")) != "":
		opened.dir = strings.TrimLeft(path, "/")
		if unescaped, err := url.PathUnescape(opened.dir); err == nil {
			opened.dir = unescaped
		}
		return opened, nil
	case err == nil && parsed.Scheme == "file":
		opened.dir = cmp.Or(parsed.Path, parsed.Opaque)
		return opened, nil
	case err != nil || parsed.Scheme != "https" && parsed.Scheme != "http":
		// The address is not shown, since it may hold a password.
		return source{}, fault.Input("Maven repository %q has no http, https or file address", r.ID).
			Fix("correct it in ~/.m2/settings.xml or the POM, set any variable that it uses, or name others in maven.repositories")
	}
	opened.url = client.AdoptRegistry(fetch.MavenRepository, address)
	return opened, s.grantAccess(client, r.ID, parsed)
}

// CentralURL returns the default of osv-scalibr's Maven client, which shows it only by asking for a file.
func CentralURL(ctx context.Context) (string, error) {
	var asked addressRecorder
	library, err := datasource.NewMavenRegistryAPIClient(ctx, datasource.MavenRegistry{}, "", true, &http.Client{Transport: &asked}, nil)
	if err != nil {
		return "", err
	}
	_, err = library.GetVersions(ctx, "g", "a")
	return strings.TrimSuffix(string(asked), "/g/a/"+metadataFile), err
}

// addressRecorder answers a request without sending it.
type addressRecorder string

func (a *addressRecorder) RoundTrip(request *http.Request) (*http.Response, error) {
	*a = addressRecorder(request.URL.String())
	return &http.Response{StatusCode: http.StatusNotFound, Body: http.NoBody}, nil
}
