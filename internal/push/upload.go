package push

import (
	"cmp"
	"context"
	"io"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"ferry/internal/fault"
)

// maxManifest is the most that registries accept.
const maxManifest = 4 << 20

type uploader struct {
	from     *blobs
	pusher   *remote.Pusher
	puller   *remote.Puller
	progress *progress
}

// manifest pushes an index or a manifest after all that it names, unless the registry has it.
func (u uploader) manifest(ctx context.Context, to name.Reference, d v1.Descriptor) error {
	repository := to.Context()
	top, err := u.puller.Head(ctx, to)
	if err == nil && top.Digest == d.Digest {
		u.progress.drop(repository, u.from.heldLayers(d)...)
		return nil
	}
	text, err := u.read(ctx, repository, d)
	if err != nil {
		return err
	}
	children, layers, err := namedBy(text)
	if err != nil {
		return fault.Untrusted("the manifest %s: %w", d.Digest, err)
	}
	for _, child := range children {
		if err := u.manifest(ctx, repository.Digest(child.Digest.String()), child); err != nil {
			return err
		}
	}
	if err := u.layers(ctx, repository, layers); err != nil {
		return err
	}
	return u.pusher.Put(ctx, to, rawManifest{text, d.MediaType})
}

// read takes a manifest that a delta leaves out from the registry. The library checks its digest.
func (u uploader) read(ctx context.Context, repository name.Repository, d v1.Descriptor) ([]byte, error) {
	text, err := u.from.open(d.Digest)
	if err != nil {
		if held, pullErr := u.puller.Get(ctx, repository.Digest(d.Digest.String())); pullErr == nil {
			return held.Manifest, nil
		}
		return nil, err
	}
	return io.ReadAll(io.LimitReader(text, maxManifest))
}

func (u uploader) layers(ctx context.Context, repository name.Repository, layers []v1.Descriptor) error {
	group, ctx := errgroup.WithContext(ctx)
	slots := semaphore.NewWeighted(parallelUploads)
	for _, d := range layers {
		weight := min(1+d.Size>>20, largeBlobWeight)
		if err := slots.Acquire(ctx, weight); err != nil {
			return cmp.Or(group.Wait(), err)
		}
		group.Go(func() error {
			defer slots.Release(weight)
			defer u.progress.drop(repository, d)
			layer, err := partial.CompressedToLayer(blob{u, repository, d})
			if err != nil {
				return err
			}
			return u.pusher.Upload(ctx, repository, layer)
		})
	}
	return group.Wait()
}

type rawManifest struct {
	text      []byte
	mediaType types.MediaType
}

func (m rawManifest) RawManifest() ([]byte, error)        { return m.text, nil }
func (m rawManifest) MediaType() (types.MediaType, error) { return m.mediaType, nil }

// blob is opened only if the registry lacks it.
type blob struct {
	uploader   uploader
	repository name.Repository
	descriptor v1.Descriptor
}

func (b blob) Digest() (v1.Hash, error)            { return b.descriptor.Digest, nil }
func (b blob) Size() (int64, error)                { return b.descriptor.Size, nil }
func (b blob) MediaType() (types.MediaType, error) { return b.descriptor.MediaType, nil }

func (b blob) Compressed() (io.ReadCloser, error) {
	data, err := b.uploader.from.open(b.descriptor.Digest)
	if err != nil {
		return nil, err
	}
	return io.NopCloser(b.uploader.progress.send(b.repository, b.descriptor, data)), nil
}
