package relay

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// reportInterval is the longest that Report waits for news.
const reportInterval = 250 * time.Millisecond

// Intake fills a depot from its peers, and keeps track of what is left to the admin's machine.
type Intake struct {
	depot   *Depot
	relayed atomic.Int64
	news    chan struct{}

	mu sync.Mutex
	// pulling has the digests that a peer is still expected to send.
	pulling map[string]bool
	givenUp map[string]string
}

// Report is what has happened since the last one, and what the host needs now.
type Report struct {
	// Relayed counts the bytes that came from peers.
	Relayed int64
	// GivenUp says, by address, why a peer is no longer asked.
	GivenUp map[string]string
	// Wanted must come over SSH.
	Wanted []Piece
	Done   bool
}

// Fill begins to pull from the sources that Route gave this host.
func (d *Depot) Fill(sources map[string][]string, key Key) *Intake {
	in := &Intake{depot: d, news: make(chan struct{}, 1), pulling: map[string]bool{}}
	sourceOf, pieces := map[string]string{}, map[string][]Piece{}
	for address, digests := range sources {
		for _, digest := range digests {
			sourceOf[digest], in.pulling[digest] = address, true
		}
	}
	for _, piece := range d.Missing() {
		if address := sourceOf[piece.SHA256]; address != "" {
			pieces[address] = append(pieces[address], piece)
		}
	}
	for address := range pieces {
		go in.pull(address, key, pieces[address])
	}
	return in
}

func (in *Intake) pull(address string, key Key, pieces []Piece) {
	err := in.depot.Pull(address, key, pieces, func(n int64) { in.relayed.Add(n) })
	if err == nil || in.depot.ctx.Err() != nil {
		return
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, piece := range pieces {
		delete(in.pulling, piece.SHA256)
	}
	if in.givenUp == nil {
		in.givenUp = map[string]string{}
	}
	in.givenUp[address] = err.Error()
	select {
	case in.news <- struct{}{}:
	default:
	}
}

// Report returns as soon as something is wanted or done is closed, and otherwise after a moment.
func (in *Intake) Report(done <-chan struct{}) Report {
	report := Report{Wanted: in.wanted()}
	if len(report.Wanted) == 0 {
		select {
		case <-done:
			report.Done = true
		case <-in.news:
		case <-time.After(reportInterval):
		}
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	report.Relayed, report.GivenUp, in.givenUp = in.relayed.Swap(0), in.givenUp, nil
	return report
}

// wanted holds the lock throughout, so that it never has an offset from before a peer was given up.
func (in *Intake) wanted() []Piece {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.depot.ctx.Err() != nil {
		return nil
	}
	return slices.DeleteFunc(in.depot.Missing(), func(piece Piece) bool { return in.pulling[piece.SHA256] })
}
