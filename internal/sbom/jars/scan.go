// Package jars finds the Java libraries inside an artifact.
package jars

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"ferry/internal/content"
)

// Library is what a jar says that it is. Group is empty if only its file name tells.
type Library struct {
	Group, Name, Version, Classifier string
	License                          string
}

// Jar is a jar inside an archive. A Jar with no Paths stands for an artifact that is itself a jar.
type Jar struct {
	Library
	// Paths has every place where the archive holds these bytes.
	Paths []string
	// SHA1 is how Maven repositories look up a jar that does not name its group.
	SHA256, SHA1 string
	// Shaded lists the other libraries whose classes were merged into it.
	Shaded []Library
}

// IsArchive reports whether an artifact may hold jars.
func IsArchive(a content.Artifact) bool {
	return !IsJar(a.File) && a.Place != nil && (a.Place.Format == content.FormatTarGz || a.Place.Format == content.FormatZip)
}

// IsJar goes by the file's name.
func IsJar(name string) bool { return strings.HasSuffix(name, ".jar") }

// Describe identifies a file that is itself a jar.
func Describe(ctx context.Context, fileName string, blob io.ReaderAt, size int64) (self Jar) {
	self.Library, self.Shaded = identify(ctx, fileName, blob, size)
	return self
}

// Finder collects the jars of one archive.
type Finder struct {
	Jars []Jar

	spool   *os.File
	indexOf map[string]int
	buffer  []byte
}

// NewFinder takes a file for each jar to pass through, since a jar's directory is at its end.
func NewFinder(spool *os.File) *Finder { return &Finder{spool: spool, indexOf: map[string]int{}} }

// Read adds a member that is a jar.
func (f *Finder) Read(ctx context.Context, name string, body io.Reader) error {
	if f.buffer == nil {
		f.buffer = make([]byte, 256<<10)
	}
	strong, weak := sha256.New(), sha1.New()
	size, err := io.CopyBuffer(io.MultiWriter(io.NewOffsetWriter(f.spool, 0), strong, weak), body, f.buffer)
	if err != nil {
		return err
	}
	digest := fmt.Sprintf("%x", strong.Sum(nil))
	if i, repeated := f.indexOf[digest]; repeated {
		f.Jars[i].Paths = append(f.Jars[i].Paths, name)
		return nil
	}
	jar := Describe(ctx, path.Base(name), f.spool, size)
	jar.Paths, jar.SHA256, jar.SHA1 = []string{name}, digest, fmt.Sprintf("%x", weak.Sum(nil))
	f.indexOf[digest], f.Jars = len(f.Jars), append(f.Jars, jar)
	return ctx.Err()
}
