package apply

import (
	"context"
	"fmt"
	"slices"

	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/machine"
	"ferry/internal/relay"
	"ferry/internal/term"
)

// openRelay has the hosts listen for each other. One that cannot is nobody's source.
func (s *shipment) openRelay(ctx context.Context) error {
	if !s.Cluster.Relay || len(s.Members) == 1 {
		return nil
	}
	key, err := relay.NewKey()
	if err != nil {
		return err
	}
	return s.Each(func(i int, m *fleet.Member) (err error) {
		if s.peers[i].Holds == nil {
			return nil
		}
		request := machine.Relaying{Key: key, RelayPort: machine.RelayPort{Address: m.Address, Port: s.Cluster.Ports["relay"]}}
		if s.peers[i].Address, err = fleet.Ask(ctx, m, helper.Relay, request); err != nil {
			s.setBack("%s cannot serve its peers: %v", m.Name, err)
		}
		return nil
	})
}

// note takes in a host's report, and returns the peers that it gave up.
func (s *shipment) note(m *fleet.Member, report relay.Report) (givenUp []int) {
	if report.Relayed > 0 {
		s.relayed.Add(report.Relayed)
		s.bar.Add(report.Relayed)
	}
	for address, reason := range report.GivenUp {
		peer := slices.IndexFunc(s.peers, func(peer relay.Peer) bool { return peer.Address == address })
		s.setBack("%s gave up on %s and used SSH: %s", m.Name, s.Members[peer].Name, reason)
		givenUp = append(givenUp, peer)
	}
	return givenUp
}

func (s *shipment) setBack(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.setbacks = append(s.setbacks, fmt.Sprintf(format, args...))
}

// report tells how the bytes went. A port that is blocked everywhere fails alike on every host, so a few setbacks say enough.
func (s *shipment) report() {
	const shown = 3
	slices.Sort(s.setbacks)
	for _, setback := range s.setbacks[:min(shown, len(s.setbacks))] {
		s.UI.Warnf("relay: %s", setback)
	}
	if more := len(s.setbacks) - shown; more > 0 {
		s.UI.Warnf("relay: %d more like these; admit the cluster's hosts to port %d, or write relay = false", more, s.Cluster.Ports["relay"])
	}
	if sent, relayed := s.sent.Load(), s.relayed.Load(); sent+relayed > 0 && !s.Cluster.Local {
		s.UI.Stepf("Sent %s over SSH, and %s from host to host", term.Bytes(sent), term.Bytes(relayed))
	}
}
