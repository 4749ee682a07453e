package push

import (
	"io"
	"sync"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"ferry/internal/term"
)

// progress starts from all that may have to be sent, and takes off what the registry turns out to have.
type progress struct {
	bar *term.Bar
	// expected has the sizes that the total holds for blobs whose turn has not come, by their references.
	expected sync.Map
}

func (p *progress) expect(repository name.Repository, layers []v1.Descriptor) {
	for _, d := range layers {
		if _, counted := p.expected.LoadOrStore(repository.Digest(d.Digest.String()).Name(), d.Size); !counted {
			p.bar.Grow(d.Size)
		}
	}
}

// drop takes off the total those layers that were expected and not sent.
func (p *progress) drop(repository name.Repository, layers ...v1.Descriptor) {
	for _, d := range layers {
		if size, counted := p.expected.LoadAndDelete(repository.Digest(d.Digest.String()).Name()); counted {
			p.bar.Grow(-size.(int64))
		}
	}
}

// send counts a blob as it is read. A second attempt adds to the total.
func (p *progress) send(repository name.Repository, d v1.Descriptor, data io.Reader) io.Reader {
	p.bar.Grow(d.Size)
	p.drop(repository, d)
	return io.TeeReader(data, p.bar)
}
