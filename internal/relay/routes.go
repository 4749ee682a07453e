package relay

import (
	"cmp"
	"slices"
)

// Peer is what routing needs to know of a host.
type Peer struct {
	// Address is empty if it does not listen.
	Address string
	// Holds names the blobs that it seems to have, and Missing overrules that.
	Holds   map[string]bool
	Missing []Piece
}

// Route gives each peer its sources: by address, the digests to pull from there. All else must come over SSH.
//
// The peers that miss a blob form a chain, so each sends it once at most. Those that have more of it come
// first, and the chain hangs from a peer that holds it, if there is one. No chain has a loop, so nobody
// waits for good as long as all peers expect their blobs in one order.
func Route(peers []Peer) []map[string][]string {
	type link struct {
		peer int
		held int64
	}
	chains, sources := map[string][]link{}, make([]map[string][]string, len(peers))
	for i, peer := range peers {
		sources[i] = map[string][]string{}
		for _, piece := range peer.Missing {
			chains[piece.SHA256] = append(chains[piece.SHA256], link{i, piece.Offset})
		}
	}
	for digest, chain := range chains {
		source, misses := "", make([]bool, len(peers))
		for _, l := range chain {
			misses[l.peer] = true
		}
		for i, peer := range peers {
			if peer.Holds[digest] && !misses[i] {
				source = cmp.Or(peer.Address, source)
			}
		}
		slices.SortStableFunc(chain, func(a, b link) int { return cmp.Compare(b.held, a.held) })
		for _, l := range chain {
			// Hosts behind tunnels or NAT may share an address, and one that asked itself would wait for good.
			if source != "" && source != peers[l.peer].Address {
				sources[l.peer][source] = append(sources[l.peer][source], digest)
			}
			source = cmp.Or(peers[l.peer].Address, source)
		}
	}
	return sources
}
