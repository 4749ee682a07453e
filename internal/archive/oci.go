package archive

import (
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"ferry/internal/content"
)

// RefName is the name of the bundle's own entry in index.json. Each image is there under the name
// of its component.
const RefName = "ferry-bundle"

const (
	ociLayoutMarker  = `{"imageLayoutVersion":"1.0.0"}` + "\n"
	catalogMediaType = "application/vnd.ferry.catalog.v1+json"
	chunksMediaType  = "application/vnd.ferry.chunks.v1"
	blobMediaType    = "application/octet-stream"

	// RefNameAnnotation names the entries of index.json.
	RefNameAnnotation = "org.opencontainers.image.ref.name"
	titleAnnotation   = "org.opencontainers.image.title"
	versionAnnotation = "org.opencontainers.image.version"
)

// ociLayout makes every blob reachable from index.json, for tools that know only OCI.
type ociLayout struct {
	manifests [][]byte
	images    []v1.Descriptor
}

func (l *ociLayout) addShard(artifacts []content.Artifact, catalog, chunks []byte) {
	manifest := v1.Manifest{
		SchemaVersion: 2,
		MediaType:     types.OCIManifestSchema1,
		Config:        descriptorOf(catalogMediaType, catalog),
		Layers:        []v1.Descriptor{},
	}
	for _, a := range artifacts {
		if !isInstaller(a) {
			manifest.Layers = append(manifest.Layers, descriptor(blobMediaType, a.SHA256, a.Size))
		}
	}
	if len(chunks) > 0 {
		manifest.Layers = append(manifest.Layers, descriptorOf(chunksMediaType, chunks))
	}
	l.manifests = append(l.manifests, mustJSON(manifest))
}

func (l *ociLayout) addImage(component content.Component) {
	if top, found := ImageRoot(component); found {
		image := descriptor(types.MediaType(top.MediaType), top.SHA256, top.Size)
		image.Annotations = map[string]string{RefNameAnnotation: component.Name}
		l.images = append(l.images, image)
	}
}

// ImageRoot returns the artifact that an image's name stands for: its first index or, if it has
// none, its first manifest.
func ImageRoot(component content.Component) (content.Artifact, bool) {
	for _, isRoot := range []func(types.MediaType) bool{types.MediaType.IsIndex, types.MediaType.IsImage} {
		i := slices.IndexFunc(component.Artifacts, func(a content.Artifact) bool { return isRoot(types.MediaType(a.MediaType)) })
		if i >= 0 && component.Kind == content.KindImage {
			return component.Artifacts[i], true
		}
	}
	return content.Artifact{}, false
}

// finish returns index.json and the blobs that it needs.
func (l *ociLayout) finish(release *content.Release) (index []byte, blobs [][]byte) {
	shards := []v1.Descriptor{}
	for _, manifest := range l.manifests {
		shards = append(shards, descriptorOf(types.OCIManifestSchema1, manifest))
	}
	own := encodeIndex(shards, map[string]string{titleAnnotation: release.Name, versionAnnotation: release.Version})
	bundle := descriptorOf(types.OCIImageIndex, own)
	bundle.Annotations = map[string]string{RefNameAnnotation: RefName}
	return encodeIndex(append([]v1.Descriptor{bundle}, l.images...), nil), append(l.manifests, own)
}

func encodeIndex(manifests []v1.Descriptor, annotations map[string]string) []byte {
	return mustJSON(v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex, Manifests: manifests, Annotations: annotations})
}

func descriptorOf(mediaType types.MediaType, data []byte) v1.Descriptor {
	return descriptor(mediaType, digestOf(data), int64(len(data)))
}

func descriptor(mediaType types.MediaType, digest string, size int64) v1.Descriptor {
	return v1.Descriptor{MediaType: mediaType, Size: size, Digest: v1.Hash{Algorithm: "sha256", Hex: digest}}
}
