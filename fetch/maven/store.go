package maven

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"ferry/fetch"
	"ferry/internal/content"
	"ferry/internal/evidence"
	"ferry/internal/fault"
	"ferry/manifest"
)

// parallelLookups bounds the requests for checksums and metadata; the client bounds the downloads.
const parallelLookups = 24

// store fetches each file once, from the first source that has it. It is safe for concurrent use.
type store struct {
	client   *fetch.Client
	manifest *manifest.Manifest
	sources  []source
	// pinned holds the artifacts of the previous lock, by File.
	pinned map[string]content.Artifact
	// resolved contains files that are already chosen, whatever the sources have. It is never modified.
	resolved map[coordinate]*file
	*storeCache
}

// storeCache is shared by the stores that withSources returns.
type storeCache struct {
	lookups  *semaphore.Weighted
	files    memo[sourceKey, *file]
	listings memo[sourceKey, []string]
	// unpinnedModules has the group:artifact of each module whose ranges no longer resolve to pinned versions only.
	unpinnedModules sync.Map
}

type sourceKey struct {
	location string
	coordinate
}

// file is a pinned artifact and its bytes.
type file struct {
	content.Artifact
	local string
	sha1  string
	// vouched says that the repository published that digest.
	vouched bool
}

func newStore(client *fetch.Client, m *manifest.Manifest, sources []source, previous *content.Component) *store {
	s := &store{client: client, manifest: m, sources: sources, pinned: map[string]content.Artifact{}, storeCache: &storeCache{lookups: semaphore.NewWeighted(parallelLookups)}}
	if previous != nil {
		for _, a := range previous.Artifacts {
			a.URL = client.AdoptFile(fetch.MavenRepository, a.URL)
			s.pinned[a.File] = a
		}
	}
	return s
}

// withSources returns a store that searches the sources of s, and then more.
func (s *store) withSources(more []source) *store {
	extended := *s
	extended.sources = slices.Concat(s.sources, more)
	return &extended
}

func (s *store) get(ctx context.Context, c coordinate) (*file, error) {
	if f := s.resolved[c]; f != nil {
		return f, nil
	}
	if err := c.check(); err != nil {
		return nil, err
	}
	// Only "not found" moves on. Otherwise an outage of a private repository would let a public one answer for it.
	for _, from := range s.sources {
		if !from.allowsVersion(c.version) {
			continue
		}
		f, err := s.files.get(sourceKey{from.String(), c}, func() (*file, error) { return s.getFrom(ctx, from, c) })
		if !errors.Is(err, fetch.ErrNotFound) {
			return f, err
		}
	}
	return nil, s.notFound(c.path())
}

func (s *store) notFound(what string) error {
	names := make([]string, len(s.sources))
	for i, from := range s.sources {
		names[i] = from.String()
		if from.releasesDisabled {
			names[i] += " (releases disabled)"
		} else if from.snapshotsDisabled {
			names[i] += " (snapshots disabled)"
		}
	}
	return fault.Failed("%s: %w in %s", what, fetch.ErrNotFound, strings.Join(names, ", ")).
		Fix("check the coordinate, add the repository that has it to maven.repositories, or leave it out with maven.exclude")
}

func (s *store) getFrom(ctx context.Context, from source, c coordinate) (*file, error) {
	f := &file{Artifact: content.Artifact{Kind: content.KindMaven, Name: c.name(), Version: c.version, File: c.path()}}
	var published fetch.Digest
	if pin := s.pinned[f.File]; from.url != "" && strings.HasPrefix(pin.URL, from.url+"/") {
		checksum := s.pinned[f.File+sha1Suffix]
		f.URL, f.sha1, f.vouched, published = pin.URL, checksum.Text, checksum.Evidence != nil, fetch.SHA256(pin.SHA256)
	} else {
		remote, err := s.locate(ctx, from, c)
		if err != nil {
			return nil, err
		}
		if f.sha1, err = s.checksum(ctx, from, remote); err != nil {
			return nil, err
		}
		f.vouched, published = f.sha1 != "", fetch.Digest{Algorithm: "sha1", Hex: f.sha1}
		if from.url != "" {
			f.URL = from.url + "/" + remote
		} else {
			f.Path = s.manifest.Origin(filepath.Join(from.dir, remote))
		}
	}
	fetched, err := s.client.Pin(ctx, &f.Artifact, published)
	if errors.Is(err, fs.ErrNotExist) && f.Path != "" {
		return nil, fetch.ErrNotFound
	}
	if err != nil {
		return nil, err
	}
	f.local = fetched.Path
	if err := validateFile(f, c.extension); err != nil {
		return nil, errors.Join(newFormatError(cmp.Or(f.URL, f.Path), err), s.client.Evict(fetched))
	}
	if f.sha1 == "" {
		f.sha1, err = sha1OfFile(f.local)
	}
	return f, err
}

// checksum returns "" if the source publishes none.
func (s *store) checksum(ctx context.Context, from source, remote string) (string, error) {
	document, err := s.read(ctx, from, remote+sha1Suffix)
	if errors.Is(err, fetch.ErrNotFound) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	published, err := evidence.ChecksumOf(document, remote)
	if err != nil || published.Algorithm != "sha1" {
		return "", fault.Failed("%s/%s holds no SHA-1", from, remote+sha1Suffix).Fix("check that this is a Maven repository, and not a login page")
	}
	return published.Hex, nil
}

// read returns a small file that is not kept.
func (s *store) read(ctx context.Context, from source, path string) ([]byte, error) {
	if err := s.lookups.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.lookups.Release(1)
	if from.url != "" {
		return s.client.Get(ctx, from.url+"/"+path)
	}
	document, err := os.ReadFile(filepath.Join(from.dir, path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fetch.ErrNotFound
	}
	return document, err
}
