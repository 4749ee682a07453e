package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"time"
)

// writeTarGz, like writeZip, records nothing of the machine, the user or the clock.
func writeTarGz(out io.Writer, files []file, date time.Time) error {
	zipped := gzip.NewWriter(out)
	archive := tar.NewWriter(zipped)
	for _, f := range files {
		info, err := os.Stat(f.source)
		if err != nil {
			return err
		}
		if err := archive.WriteHeader(&tar.Header{Name: f.path, Mode: int64(f.mode()), Size: info.Size(), ModTime: date}); err != nil {
			return err
		}
		if err := f.copyTo(archive); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), zipped.Close())
}

func writeZip(out io.Writer, files []file, date time.Time) error {
	archive := zip.NewWriter(out)
	for _, f := range files {
		header := &zip.FileHeader{Name: f.path, Method: zip.Deflate, Modified: date}
		header.SetMode(f.mode())
		member, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if err := f.copyTo(member); err != nil {
			return err
		}
	}
	return archive.Close()
}
