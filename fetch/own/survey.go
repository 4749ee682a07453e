package own

import (
	"archive/zip"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"ferry/fetch"
	"ferry/internal/census"
	"ferry/internal/content"
	"ferry/internal/hostlibs"
)

// findings is what an archive's members tell.
type findings struct {
	version, scala, arch string
	place                content.Placement
	binaries             []hostlibs.Binary
}

// survey finds each of a runtime's clues in an archive.
func survey(ctx context.Context, client *fetch.Client, kind content.Kind, name string, file fetch.File) (found findings, err error) {
	if found.place.Format, err = formatOf(file); err != nil {
		return found, err
	}
	held, err := client.CensusOf(ctx, file, name, found.place.Format)
	if err != nil {
		return found, err
	}
	found.binaries = held.Binaries
	for _, c := range clues[kind] {
		if err := found.follow(c, held); err != nil {
			return found, err
		}
	}
	return found, nil
}

// formatOf goes by the bytes, since an address need not end in an extension.
func formatOf(file fetch.File) (content.Format, error) {
	blob, err := os.Open(file.Path)
	if err != nil {
		return "", err
	}
	defer blob.Close()
	if _, err := gzip.NewReader(blob); err == nil {
		return content.FormatTarGz, nil
	}
	if _, err := zip.NewReader(blob, file.Size); err == nil {
		return content.FormatZip, nil
	}
	return "", errors.New("it is neither a .tar.gz nor a .zip")
}

func (f *findings) follow(c clue, held census.Census) error {
	for file := range held.Files() {
		if match := c.pattern.FindStringSubmatch(file.Path); match != nil {
			if f.place.Strip = strings.Count(match[1], "/"); c.read == nil {
				return nil
			}
			return c.read(f, match, file.Head)
		}
	}
	return fmt.Errorf("it lacks %s", c.what)
}
