package maven

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"strings"

	"ferry/fetch"
	"ferry/internal/fault"
	"ferry/internal/pomfile"
)

// sniffLength is how many leading bytes identify a format.
const sniffLength = 512

// htmlPage is stricter than http.DetectContentType, which reports a POM that begins with a comment as HTML.
var htmlPage = regexp.MustCompile(`(?i)^\x{FEFF}?(?:\s|<\?xml[^>]*>|<!--[^>]*-->)*<(?:!doctype\s+html|html|head|body)[\s>]`)

// newFormatError matches fetch.ErrMismatch, so no other repository is tried and no caller reduces it to a warning.
func newFormatError(location string, cause error) error {
	return fault.Failed("%s %w the format of a %s file: %w", location, fetch.ErrMismatch, path.Ext(location), cause).
		Fix("check that no proxy or login page responds in place of the repository, or replace the file there; then run 'ferry-bundle lock', with '--upgrade maven' if the lock pins that file")
}

// validateFile rejects an HTML page and an empty jar or POM, for which a caching proxy may have computed a checksum.
// Without a published checksum, it also parses each format in which truncation is detectable.
func validateFile(f *file, extension string) error {
	if f.Size == 0 && (!f.vouched || extension == extJar || extension == extPOM) {
		return errors.New("the file is empty")
	}
	blob, err := os.Open(f.local)
	if err != nil {
		return err
	}
	defer blob.Close()
	header := make([]byte, min(f.Size, sniffLength))
	if _, err := blob.ReadAt(header, 0); err != nil {
		return err
	}
	if !strings.Contains(extension, "htm") && htmlPage.Match(header) {
		return errors.New("the content is an HTML page")
	}
	if f.vouched {
		return nil
	}
	switch extension {
	case extPOM:
		return pomfile.Read(f.local, &struct {
			XMLName xml.Name `xml:"project"`
		}{})
	case "xml":
		return pomfile.Read(f.local, &struct{}{})
	case extJar, "war", "ear", "aar", "nar", "zip":
		return validateZip(blob, f.Size, header)
	case "tar.gz", "tgz":
		stream, err := gzip.NewReader(blob)
		if err == nil {
			_, err = io.Copy(io.Discard, stream)
		}
		return err
	}
	return nil
}

// validateZip requires the central directory to list the first entry. In a truncated archive,
// the central directory that is found can be that of a nested jar.
func validateZip(blob io.ReaderAt, size int64, header []byte) error {
	const localHeaderLength, nameLengthOffset, extraLengthOffset = 30, 26, 28
	archive, err := zip.NewReader(blob, size)
	if err != nil {
		return fmt.Errorf("the archive is truncated or corrupt: %w", err)
	}
	if len(header) < localHeaderLength || !bytes.HasPrefix(header, []byte("PK\x03\x04")) {
		return nil // no entries, or a launch script before the first
	}
	firstOffset := localHeaderLength + int64(binary.LittleEndian.Uint16(header[nameLengthOffset:])) + int64(binary.LittleEndian.Uint16(header[extraLengthOffset:]))
	for _, entry := range archive.File {
		if offset, err := entry.DataOffset(); err == nil && offset == firstOffset {
			return nil
		}
	}
	return errors.New("the archive is truncated: its central directory does not list its first entry")
}
