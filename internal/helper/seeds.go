package helper

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"ferry/hosts"
	"ferry/internal/machine"
	"ferry/internal/relay"
)

// adminsTurn keeps a host that stalls while the admin's machine sends to it from holding up the others.
const adminsTurn = 10 * time.Second

// seeds are the sources of one helper program: the admin's machine, and every host that runs it.
// Each serves one host at a time, so their number doubles with each round.
type seeds struct {
	// idle has nil for the admin's machine.
	idle chan *seed
	// givenUp is closed when hosts have failed to serve each other, which leaves all to the admin's machine.
	givenUp chan struct{}
	giveUp  func()
}

type seed struct {
	helper *Client
	port   machine.RelayPort
}

func newSeeds(cluster *hosts.Cluster) *seeds {
	s := &seeds{idle: make(chan *seed, len(cluster.Hosts)+1), givenUp: make(chan struct{})}
	s.giveUp = sync.OnceFunc(func() { close(s.givenUp) })
	if cluster.Relay {
		s.idle <- nil
	} else {
		s.giveUp()
	}
	return s
}

// supply waits for a free source. It tries a peer first, if that is one, and otherwise or then the admin's machine.
func (s *seeds) supply(ctx context.Context, fromPeer func(address, ticket string) bool, fromAdmin func() error) error {
	select {
	case <-s.givenUp:
		return fromAdmin()
	default:
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-s.givenUp:
	case peer := <-s.idle:
		if peer == nil {
			release := sync.OnceFunc(func() { s.idle <- nil })
			defer release()
			defer time.AfterFunc(adminsTurn, release).Stop()
			break
		}
		ticket := rand.Text()
		address, err := offer.Call(ctx, peer.helper, offering{peer.port, ticket})
		taken := err == nil && fromPeer(address, ticket)
		if err == nil && withdraw.Do(ctx, peer.helper, false) == nil && taken {
			s.idle <- peer
		}
		if taken {
			return nil
		}
		s.giveUp()
	}
	return fromAdmin()
}

type offering struct {
	Port   machine.RelayPort
	Ticket string
}

// endOffer belongs to the offer that stands.
var endOffer func() error

var (
	offer = query("offer", func(_ *machine.Machine, ctx context.Context, request offering) (string, error) {
		listener, err := request.Port.Listen(ctx)
		if err != nil {
			return "", err
		}
		ctx, cancel := context.WithCancel(ctx)
		endOffer = func() error { cancel(); return listener.Close() }
		go relay.OfferProgram(ctx, listener, request.Ticket)
		return listener.Addr().String(), nil
	})
	withdraw = action("withdraw", func(*machine.Machine, context.Context, None) error { return endOffer() })
)
