package fetch

import (
	"context"
	"path/filepath"

	"ferry/internal/census"
	"ferry/internal/content"
)

// Census says what a pinned artifact holds. It fetches and reads the artifact only the first time.
func (c *Client) Census(ctx context.Context, a content.Artifact) (census.Census, error) {
	return census.Take(ctx, c.censusDir(), a, func() (string, error) {
		file, err := c.Artifact(ctx, a)
		return file.Path, err
	})
}

// CensusOf is Census for an archive that has just been fetched, and so need not be hashed again.
func (c *Client) CensusOf(ctx context.Context, file File, name string, format content.Format) (census.Census, error) {
	a := content.Artifact{File: name, SHA256: file.SHA256, Size: file.Size, Place: &content.Placement{Format: format}}
	return census.Take(ctx, c.censusDir(), a, func() (string, error) { return file.Path, nil })
}

func (c *Client) censusDir() string { return filepath.Join(c.ToolDir(), "census") }
