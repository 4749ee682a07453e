package apply

import (
	"context"
	"errors"
	"io"
	"net/http/httputil"
	"slices"
	"sync"
	"sync/atomic"

	"ferry/internal/archive"
	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/machine"
	"ferry/internal/relay"
	"ferry/internal/term"
)

// shipment is the admin's side of one staging. It sends over SSH whatever a host cannot get from its peers.
type shipment struct {
	*fleet.Fleet
	bundle *archive.Bundle
	// files has a name for each digest.
	files map[string]string
	// peers are in the fleet's order.
	peers []relay.Peer

	bar           *term.Bar
	sent, relayed atomic.Int64
	// forwarding lets one copy from host to host run at a time. Each occupies two helpers, so two could wait for each other.
	forwarding sync.Mutex

	mu       sync.Mutex
	setbacks []string
}

// fromBundle stands among the indexes of hosts for the bundle at hand.
const fromBundle = -1

// supply sees one host through its staging.
func (s *shipment) supply(ctx context.Context, host int, staging machine.Staging) error {
	m := s.Members[host]
	if err := helper.Begin.Do(ctx, m.Helper, staging); err != nil {
		return err
	}
	// failed has, for each holder, the blobs that did not arrive from it, and "" if it failed as a peer.
	failed := map[int][]string{}
	for {
		report, err := helper.Await.Call(ctx, m.Helper, false)
		for _, peer := range s.note(m, report) {
			failed[peer] = append(failed[peer], "")
		}
		if err != nil || report.Done {
			return err
		}
		if len(report.Wanted) == 0 {
			continue
		}
		first := report.Wanted[0].SHA256
		source, found := s.source(first, failed)
		if !found {
			return absent(s.bundle, "a sound copy of "+s.files[first])
		}
		pieces := slices.DeleteFunc(report.Wanted, func(piece relay.Piece) bool {
			other, found := s.source(piece.SHA256, failed)
			return !found || other != source
		})
		whole, err := s.send(ctx, m, source, pieces)
		switch {
		case err != nil:
			return err
		case whole == len(pieces):
		case source == fromBundle:
			return fault.Failed("%s changed on its way to this host", s.files[pieces[whole].SHA256]).Fix("test the host's memory")
		default:
			failed[source] = append(failed[source], pieces[whole].SHA256)
		}
	}
}

// source prefers the bundle, and then the holder that has failed least.
func (s *shipment) source(digest string, failed map[int][]string) (best int, found bool) {
	if s.bundle.Has(digest) {
		return fromBundle, true
	}
	for i, peer := range s.peers {
		if peer.Holds[digest] && !slices.Contains(failed[i], digest) && (!found || len(failed[i]) <= len(failed[best])) {
			best, found = i, true
		}
	}
	return best, found
}

// send returns how many of the pieces arrived. A holder's failure shows only in that number.
func (s *shipment) send(ctx context.Context, to *fleet.Member, source int, pieces []relay.Piece) (int, error) {
	if source != fromBundle {
		s.forwarding.Lock()
		defer s.forwarding.Unlock()
	}
	return helper.Receive.Send(ctx, to.Helper, pieces, func(host io.Writer) (err error) {
		chunked := httputil.NewChunkedWriter(host)
		stream := io.MultiWriter(chunked, s)
		if source == fromBundle {
			err = s.readBundle(pieces, stream)
		} else {
			_ = helper.Give.Fetch(ctx, s.Members[source].Helper, pieces, stream)
		}
		return errors.Join(err, chunked.Close())
	})
}

func (s *shipment) readBundle(pieces []relay.Piece, w io.Writer) error {
	for _, piece := range pieces {
		blob, err := s.bundle.BlobFrom(piece.SHA256, piece.Offset)
		if err == nil {
			_, err = io.Copy(w, blob)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Write counts bytes that go over SSH.
func (s *shipment) Write(p []byte) (int, error) {
	s.sent.Add(int64(len(p)))
	return s.bar.Write(p)
}
