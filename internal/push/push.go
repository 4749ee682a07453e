// Package push copies a bundle and its images to an OCI registry.
package push

import (
	"bytes"
	"context"
	"fmt"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"ferry/internal/archive"
	"ferry/internal/fault"
	"ferry/internal/term"
)

const (
	// A small blob costs four round trips and little else, so many go at once. Each MiB counts as one more, up to largeBlobWeight.
	parallelUploads = 32
	largeBlobWeight = 8
)

// Options says where and as whom to push.
type Options struct {
	To Destination
	// Without a User, the logins of docker, podman and skopeo apply.
	User, Password string
	// CAFile replaces the system's certificate authorities.
	CAFile string
}

// Pushed is one name in the registry.
type Pushed struct {
	// What is "image", "signatures" or "bundle".
	What      string `json:"what"`
	Reference string `json:"reference"`
	Digest    string `json:"digest"`
}

type job struct {
	what string
	to   name.Reference
	top  v1.Descriptor
}

// Bundle pushes the images, the signatures and, last, the bundle's own tag. Each byte is checked
// again on its way out, and blobs that the registry has are not sent.
func Bundle(ctx context.Context, bundle *archive.Bundle, options Options, ui *term.UI) ([]Pushed, error) {
	from := &blobs{bundle: bundle, made: map[v1.Hash][]byte{}}
	jobs, err := plan(from, options.To)
	if err != nil {
		return nil, err
	}
	up, err := newUploader(from, options)
	if err != nil {
		return nil, err
	}
	up.progress = &progress{bar: ui.Bar("pushing", 0)}
	defer up.progress.bar.Close()
	for _, j := range jobs {
		up.progress.expect(j.to.Context(), from.heldLayers(j.top))
	}
	var pushed []Pushed
	for _, j := range jobs {
		if err := up.manifest(ctx, j.to, j.top); err != nil {
			return nil, options.To.explain(j.to.Name(), err)
		}
		pushed = append(pushed, Pushed{j.what, j.to.Name(), j.top.Digest.String()})
	}
	return pushed, nil
}

func newUploader(from *blobs, options Options) (up uploader, err error) {
	transport, err := newTransport(options.To, options.CAFile)
	if err != nil {
		return up, err
	}
	login := remote.WithAuthFromKeychain(authn.DefaultKeychain)
	if options.User != "" {
		login = remote.WithAuth(&authn.Basic{Username: options.User, Password: options.Password})
	}
	up.from = from
	if up.puller, err = remote.NewPuller(remote.WithTransport(transport), login); err != nil {
		return up, err
	}
	up.pusher, err = remote.NewPusher(remote.WithTransport(transport), login, remote.WithNondistributable)
	return up, err
}

func plan(from *blobs, to Destination) ([]job, error) {
	index, err := v1.ParseIndexManifest(bytes.NewReader(from.bundle.Index))
	if err != nil {
		return nil, fault.Untrusted("index.json: %w", err)
	}
	var images, own []job
	tag := to.bundle(from.bundle.Release.Name, from.bundle.Release.Version)
	signed := tag.Tag(tag.TagStr() + signedSuffix)
	taken := map[string]string{tag.Name(): "the bundle", signed.Name(): "the bundle"}
	for i, top := range index.Manifests {
		if i == 0 { // the bundle's own entry
			signatures, err := from.signedManifest()
			if err != nil {
				return nil, err
			}
			own = []job{{"signatures", signed, signatures}, {"bundle", tag, top}}
			continue
		}
		original := top.Annotations[archive.RefNameAnnotation]
		reference, err := to.image(original, top.Digest.String())
		if err != nil {
			return nil, fmt.Errorf("the image %s: %w", original, err)
		}
		if other, clash := taken[reference.Name()]; clash {
			return nil, fault.Input("%s and %s would both become %s", other, original, reference.Name()).
				Fix("copy them with skopeo under names of your choice, or put them in separate bundles")
		}
		taken[reference.Name()], images = original, append(images, job{"image", reference, top})
	}
	return append(images, own...), nil
}
