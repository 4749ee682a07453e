package builder

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"ferry/fetch"
	"ferry/fetch/image"
	"ferry/fetch/maven"
	"ferry/fetch/pypi"
	"ferry/internal/content"
	"ferry/manifest"
)

// maxReported keeps a dead network from printing one error for each of a thousand files.
const maxReported = 8

// gather returns the path of every artifact by its SHA-256, downloading those that are missing.
func (j *job) gather(ctx context.Context, release *content.Release, bySize bool) (map[string]string, error) {
	defer j.client.Close()
	type errand struct {
		client   *fetch.Client
		artifact content.Artifact
	}
	paths := map[string]string{}
	var errands []errand
	for _, component := range release.Components {
		client := j.client
		if component.Kind == content.KindImage {
			client = image.Client(ctx, client, component.Name)
		} else if component.Kind == content.KindWheel || component.Source == manifest.SourcePyPI {
			client = pypi.Client(client)
		}
		for _, a := range component.Artifacts {
			if a.Kind == content.KindInstaller {
				a.Path = filepath.Join(j.Installers.Dir, a.File)
			}
			path, found := client.Unchecked(a)
			if _, listed := paths[a.SHA256]; !listed {
				paths[a.SHA256] = path
				if !found || !bySize {
					errands = append(errands, errand{client, a})
				}
			}
		}
	}

	if len(errands) > 0 {
		j.authorize(ctx, release)
	}
	failures, _ := fetch.Each(errands, func(e errand) (error, error) {
		_, err := e.client.Artifact(ctx, e.artifact)
		return err, nil
	})
	failures = slices.DeleteFunc(failures, func(err error) bool { return err == nil })
	if more := len(failures) - maxReported; more > 0 {
		failures = append(failures[:maxReported], fmt.Errorf("and %d more files", more))
	}
	return paths, errors.Join(failures...)
}

// authorize gives the client the registries' logins, which the lock leaves out, from where locking found them.
func (j *job) authorize(ctx context.Context, release *content.Release) {
	if err := errors.Join(pypi.Authorize(j.client, j.m, release), maven.Authorize(ctx, j.client, j.m)); err != nil {
		j.ui.Warnf("logins for package registries may be missing: %v", err)
	}
}
