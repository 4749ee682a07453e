package builder

import (
	"context"
	"io"

	"ferry/internal/content"
	"ferry/internal/sbom"
	"ferry/internal/sbom/jars"
)

// sbom describes the release, and adds the pieces to paths.
func (j *job) sbom(ctx context.Context, release *content.Release, paths map[string]string) (content.Component, error) {
	scan := func(ctx context.Context, a content.Artifact) ([]jars.Jar, error) {
		found, err := j.client.Census(ctx, a)
		return found.Jars, err
	}
	return sbom.Build(ctx, release, scan, func(ctx context.Context, piece io.Reader) (string, error) {
		file, err := j.client.Add(ctx, piece)
		paths[file.SHA256] = file.Path
		return file.SHA256, err
	})
}
