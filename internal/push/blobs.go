package push

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"ferry/internal/archive"
	"ferry/internal/content"
	"ferry/internal/fault"
)

// signedSuffix marks the tag of what a bundle holds outside its OCI layout.
const signedSuffix = ".signed"

// blobs yields a bundle's blobs and those made for the push.
type blobs struct {
	bundle *archive.Bundle
	made   map[v1.Hash][]byte
}

func (b *blobs) open(digest v1.Hash) (io.Reader, error) {
	if data, made := b.made[digest]; made {
		return bytes.NewReader(data), nil
	}
	if b.bundle.Delta.Omits(digest.Hex) {
		return nil, fault.Input("this bundle is a delta, and the registry lacks %s of its base", digest).
			Fix("push %s there first, or 'merge' the two and push the result", b.bundle.Delta.Base)
	}
	return b.bundle.Blob(digest.Hex)
}

// heldLayers lists the blobs under an index or a manifest that the bundle can send. It leaves out
// what it cannot read, which the upload then reports.
func (b *blobs) heldLayers(d v1.Descriptor) []v1.Descriptor {
	data, err := b.open(d.Digest)
	if err != nil {
		return nil
	}
	text, _ := io.ReadAll(io.LimitReader(data, maxManifest))
	children, layers, _ := namedBy(text)
	layers = slices.DeleteFunc(layers, func(layer v1.Descriptor) bool { return b.bundle.Delta.Omits(layer.Digest.Hex) })
	for _, child := range children {
		layers = append(layers, b.heldLayers(child)...)
	}
	return layers
}

// namedBy returns the manifests of an index, or the layers and the config of a manifest.
func namedBy(text []byte) (children, layers []v1.Descriptor, err error) {
	var names struct {
		Manifests, Layers []v1.Descriptor
		Config            *v1.Descriptor
	}
	if err := json.Unmarshal(text, &names); err != nil {
		return nil, nil, err
	}
	if names.Config != nil {
		names.Layers = append(names.Layers, *names.Config)
	}
	return names.Manifests, names.Layers, nil
}

func (b *blobs) add(mediaType types.MediaType, data []byte) v1.Descriptor {
	digest, size, _ := v1.SHA256(bytes.NewReader(data)) // a bytes.Reader does not fail
	b.made[digest] = data
	return v1.Descriptor{MediaType: mediaType, Digest: digest, Size: size}
}

// signedManifest describes the signed metadata, signatures included, and the installers. With it,
// whoever pulls from the registry can check what they got.
func (b *blobs) signedManifest() (v1.Descriptor, error) {
	var metadata bytes.Buffer
	if err := b.bundle.WriteMetadata(&metadata); err != nil {
		return v1.Descriptor{}, err
	}
	manifest := v1.Manifest{
		SchemaVersion: 2, MediaType: types.OCIManifestSchema1,
		Config: b.add("application/vnd.ferry.signed.v1+json", []byte(`{"root":"`+b.bundle.Root+`"}`)),
		Layers: []v1.Descriptor{titled("signed.tar", b.add("application/x-tar", metadata.Bytes()))},
	}
	if installers := b.bundle.Release.Find(content.KindInstaller); installers != nil {
		for _, a := range installers.Artifacts {
			manifest.Layers = append(manifest.Layers, titled(archive.InstallerPrefix+a.Arch,
				v1.Descriptor{MediaType: "application/octet-stream", Digest: v1.Hash{Algorithm: "sha256", Hex: a.SHA256}, Size: a.Size}))
		}
	}
	text, err := json.Marshal(manifest)
	return b.add(manifest.MediaType, text), err
}

func titled(title string, d v1.Descriptor) v1.Descriptor {
	d.Annotations = map[string]string{"org.opencontainers.image.title": title}
	return d
}
