// Package sbom describes a release in CycloneDX, and answers questions about what it holds.
//
// A bundle carries its SBOM in pieces, each a CycloneDX document. No piece names the release or
// depends on another component, so a small change to a release changes few bytes of the SBOM.
package sbom

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"runtime"
	"slices"

	cdx "github.com/CycloneDX/cyclonedx-go"
	"golang.org/x/sync/errgroup"

	"ferry/internal/content"
	"ferry/internal/sbom/jars"
)

const (
	specVersion = cdx.SpecVersion1_6
	// pieceLength is how many artifacts or jars one piece aims at.
	pieceLength = 256
	// releaseRef is the bom-ref of the bundle itself.
	releaseRef = "bundle"

	// The names of pieces.
	artifactsPiece = "artifacts"
	embeddedPiece  = "embedded"
)

// Store keeps a piece where the bundle's writer will find it by its digest.
type Store func(context.Context, io.Reader) (sha256 string, err error)

// Scan returns the jars inside an archive, or the description of a jar.
type Scan func(context.Context, content.Artifact) ([]jars.Jar, error)

// Build returns the component that holds a release's SBOM. The same release always gives the same bytes.
func Build(ctx context.Context, release *content.Release, scan Scan, store Store) (content.Component, error) {
	b := builder{store: store, licenses: licenseCache{}, sbom: content.Component{Kind: content.KindSBOM, Name: "cyclonedx", Version: specVersion.String()}}
	found, err := scanAll(ctx, release, scan)
	if err != nil {
		return b.sbom, err
	}
	for i := range release.Components {
		if err := b.addComponent(ctx, &release.Components[i], found); err != nil {
			return b.sbom, err
		}
	}
	return b.sbom, nil
}

// scanAll looks into every archive, and into the loose jars of Spark and Hadoop for what they shade.
func scanAll(ctx context.Context, release *content.Release, scan Scan) (map[*content.Artifact]*[]jars.Jar, error) {
	found := map[*content.Artifact]*[]jars.Jar{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), 4))
	for _, component := range release.Components {
		isRuntime := component.Kind == content.KindSpark || component.Kind == content.KindHadoop
		for i, a := range component.Artifacts {
			if jars.IsArchive(a) || isRuntime && jars.IsJar(a.File) {
				result := new([]jars.Jar)
				found[&component.Artifacts[i]] = result
				group.Go(func() (err error) {
					*result, err = scan(ctx, a)
					return err
				})
			}
		}
	}
	return found, group.Wait()
}

type builder struct {
	store    Store
	licenses licenseCache
	sbom     content.Component
}

func (b *builder) addComponent(ctx context.Context, component *content.Component, found map[*content.Artifact]*[]jars.Jar) error {
	g := newGraph(component)
	isRoot, described := map[*content.Artifact]bool{}, map[string]bool{}
	for _, a := range g.files(g.roots, "") {
		isRoot[a] = true
	}
	for _, bucket := range buckets(component) {
		listed := newPiece()
		for _, a := range bucket {
			ref := refOf(component, a)
			if described[ref] {
				continue
			}
			described[ref] = true
			listed.add(b.describeArtifact(component, a))
			if isRoot[a] {
				listed.link(releaseRef, ref)
			}
			for _, needed := range g.files(a.Requires, a.Arch) {
				listed.link(ref, refOf(component, needed))
			}
			if found[a] == nil {
				continue
			}
			for some := range slices.Chunk(*found[a], pieceLength) {
				if err := b.keep(ctx, embeddedPiece, b.describeJars(ref, a, some)); err != nil {
					return err
				}
			}
		}
		if err := b.keep(ctx, artifactsPiece, listed); err != nil {
			return err
		}
	}
	return nil
}

// buckets spreads a component's software by the hash of each name, so that a new package lands in
// one bucket and moves no other until their number doubles.
func buckets(component *content.Component) [][]*content.Artifact {
	spread := make([][]*content.Artifact, 1<<bits.Len(uint(len(component.Artifacts)/pieceLength)))
	for i := range component.Artifacts {
		if a := &component.Artifacts[i]; IsSoftware(*a) {
			bucket := &spread[crc32.ChecksumIEEE([]byte(a.Name))%uint32(len(spread))]
			*bucket = append(*bucket, a)
		}
	}
	var bounded [][]*content.Artifact
	for _, bucket := range spread {
		bounded = slices.AppendSeq(bounded, slices.Chunk(bucket, 4*pieceLength)) // one name may have any number of files
	}
	return bounded
}

func (b *builder) keep(ctx context.Context, name string, p *piece) error {
	if len(p.components) == 0 {
		return nil
	}
	var text bytes.Buffer
	if err := p.encode(&text); err != nil {
		return err
	}
	size := int64(text.Len())
	digest, err := b.store(ctx, &text)
	if err != nil {
		return err
	}
	b.sbom.Artifacts = append(b.sbom.Artifacts, content.Artifact{
		Kind: content.KindSBOM, Name: name, File: fmt.Sprintf("%s-%.12s.cdx.json", name, digest), SHA256: digest, Size: size,
	})
	return nil
}
