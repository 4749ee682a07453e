// Package census reads an artifact once for all that locking and building ask of it, and remembers the answers.
// Decompressing is most of a build's work.
package census

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"iter"
	"os"
	"path"
	"regexp"

	"ferry/internal/content"
	"ferry/internal/hostlibs"
	"ferry/internal/sbom/jars"
	"ferry/internal/unpack"
)

// version must change whenever the same bytes would give another Census.
const version = "1"

// These bound what a crafted archive can make Landmarks hold.
const (
	maxLandmarks = 256
	maxHead      = 64 << 10
)

// landmark matches the files, other than jars, by which a runtime's version and architecture are known.
var landmark = regexp.MustCompile(`^([^/]+/)?(release|bin/(java|python3\.\d+)|include/[^/]+/patchlevel\.h)$|(^|/)(lib/py4j-[^/]+\.zip|pyspark\.egg-info/requires\.txt)$`)

// Census is what an artifact holds, by the names in the archive.
type Census struct {
	Landmarks []Landmark
	Binaries  []hostlibs.Binary
	Jars      []jars.Jar
}

// Landmark is a telling file with its first bytes.
type Landmark struct {
	Path string
	Head []byte
}

// Files yields the landmarks, and then the jars, which have no head.
func (c Census) Files() iter.Seq[Landmark] {
	return func(yield func(Landmark) bool) {
		for _, file := range c.Landmarks {
			if !yield(file) {
				return
			}
		}
		for _, jar := range c.Jars {
			for _, name := range jar.Paths {
				if !yield(Landmark{Path: name}) {
					return
				}
			}
		}
	}
}

// Take returns the census of a jar, or of an artifact with a placement. Unless dir remembers it,
// open must give the path of bytes that match the artifact's digest.
func Take(ctx context.Context, dir string, a content.Artifact, open func() (string, error)) (Census, error) {
	readAs := a.File // a jar's name takes part in identifying it
	if !jars.IsJar(a.File) {
		readAs = string(a.Place.Format)
	}
	return remembered(dir, fmt.Sprintf("%x", sha256.Sum256([]byte(version+a.SHA256+readAs))), func() (Census, error) {
		name, err := open()
		if err != nil {
			return Census{}, err
		}
		blob, err := os.Open(name)
		if err != nil {
			return Census{}, err
		}
		defer blob.Close()
		if jars.IsJar(a.File) {
			return Census{Jars: []jars.Jar{jars.Describe(ctx, path.Base(a.File), blob, a.Size)}}, ctx.Err()
		}
		return readArchive(ctx, dir, a, blob)
	})
}

func readArchive(ctx context.Context, dir string, a content.Artifact, blob io.ReaderAt) (c Census, err error) {
	// Jars and ELF files are read back and forth, which a compressed member cannot be, and may be larger than memory.
	spool, err := os.CreateTemp(dir, "spool-")
	if err != nil {
		return c, err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	foundJars, foundBinaries := jars.NewFinder(spool), hostlibs.NewFinder(spool)
	holdsJars := jars.IsArchive(a)
	err = unpack.Walk(ctx, a.Place.Format, blob, a.Size, func(name string, body io.Reader) error {
		if holdsJars && jars.IsJar(name) {
			return foundJars.Read(ctx, name, body)
		}
		if len(c.Landmarks) < maxLandmarks && holdsJars && landmark.MatchString(name) {
			head, err := io.ReadAll(io.LimitReader(body, maxHead))
			if err != nil {
				return err
			}
			c.Landmarks, body = append(c.Landmarks, Landmark{name, head}), io.MultiReader(bytes.NewReader(head), body)
		}
		return foundBinaries.Read(name, body)
	})
	if err != nil {
		return c, fmt.Errorf("read %s: %w", a.File, err)
	}
	c.Jars, c.Binaries = foundJars.Jars, foundBinaries.Binaries
	return c, nil
}
