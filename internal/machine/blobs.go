package machine

import (
	"context"
	"errors"
	"io"
	"net/http/httputil"

	"ferry/internal/archive"
	"ferry/internal/relay"
)

// Stager is one host's part in staging. Expect comes first and End last. The trees are built in the
// background, so that between calls the host is free to give blobs to others.
type Stager struct {
	machine *Machine
	depot   *relay.Depot
	key     relay.Key
	intake  *relay.Intake
	// built is closed once the trees are in the store, or err says why not.
	built chan struct{}
	err   error
}

// Expect names the blobs of the trees to come, and returns what the host lacks of them.
func (s *Stager) Expect(ctx context.Context, m *Machine, tables []archive.ChunkTable) ([]relay.Piece, error) {
	s.End()
	depot, err := relay.Open(ctx, m.Prefix.Blobs(), tables)
	if err != nil {
		return nil, err
	}
	s.machine, s.depot = m, depot
	return depot.Missing(), nil
}

// Relaying admits a host to a run's relay.
type Relaying struct {
	Key relay.Key
	RelayPort
}

// Relay begins to serve peers. Even after an error the host can pull from them.
func (s *Stager) Relay(ctx context.Context, request Relaying) (address string, err error) {
	s.key = request.Key
	listener, err := request.Listen(ctx)
	if err != nil {
		return "", err
	}
	s.depot.Serve(listener, request.Key)
	return listener.Addr().String(), nil
}

// Give writes pieces that this host holds.
func (s *Stager) Give(pieces []relay.Piece, w io.Writer) error { return s.depot.Send(w, pieces) }

// Receive takes pieces from a stream in HTTP's chunked encoding, and returns how many of them were whole and
// sound. The stream may stop short, since the host that it comes from may have failed.
func (s *Stager) Receive(pieces []relay.Piece, stream io.Reader) (int, error) {
	stream = httputil.NewChunkedReader(stream)
	whole, _ := s.depot.Receive(stream, pieces)
	if s.depot.Context().Err() != nil {
		<-s.built
		return whole, s.err
	}
	_, err := io.Copy(io.Discard, stream)
	if err != nil {
		s.End()
	}
	return whole, err
}

// Await reports on the staging that Begin began.
func (s *Stager) Await() (relay.Report, error) {
	report := s.intake.Report(s.built)
	if s.depot.Context().Err() != nil {
		<-s.built
		report.Done = true
	}
	if report.Done {
		return report, s.err
	}
	return report, nil
}

// End stops listening, and drops the trees that are not finished.
func (s *Stager) End() {
	if s.depot != nil {
		s.depot.Close(errors.New("staging was called off"))
	}
	if s.built != nil {
		<-s.built
	}
	*s = Stager{}
}
