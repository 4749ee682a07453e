package unpack

import (
	"context"
	"io"

	"ferry/internal/content"
)

// Walk visits the regular files of an archive, by their names in it, and writes nothing. It applies the limits
// and the checks on names that Place applies, and passes over a format that is no archive.
func Walk(ctx context.Context, format content.Format, blob io.ReaderAt, size int64, visit func(name string, body io.Reader) error) (err error) {
	in := newSource(ctx, blob, size)
	defer in.close()

	var files walk
	switch format {
	case content.FormatTarGz:
		files = in.walkTarGz
	case content.FormatZip, content.FormatWheel:
		files = in.walkZip
	case content.FormatConda:
		_, files, err = in.openConda()
	}
	if files == nil {
		return err
	}
	return files(func(m member) error {
		if m.kind != kindFile || isResourceFork(m.name) {
			return nil
		}
		return visit(m.name, m.body)
	})
}

// Keeps reports whether a placement installs the member with this name.
func Keeps(place *content.Placement, name string) bool { return layout{place}.route(name) != "" }

// ZipFiles is Walk for a few files of a zip, and spares the read that opening each of the others would cost.
func ZipFiles(ctx context.Context, blob io.ReaderAt, size int64, wanted func(name string) bool, visit func(name string, body io.Reader) error) error {
	in := newSource(ctx, blob, size)
	defer in.close()
	entries, err := in.openZip()
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Mode().IsRegular() && wanted(entry.Name) {
			if err := visitEntry(entry, func(m member) error { return visit(m.name, m.body) }); err != nil {
				return err
			}
		}
	}
	return nil
}
