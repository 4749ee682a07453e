package relay

import (
	"context"
	"crypto/tls"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"ferry/internal/fault"
)

// A peer is given up once it has kept a host waiting for patience, and has in that time neither sent
// quota bytes nor run out of bytes to send.
const (
	patience    = 5 * time.Second
	quota       = 10 << 20
	dialTimeout = 3 * time.Second
)

// Pull receives pieces from the peer at an address, and tells count of the bytes as they come.
// What it leaves missing after an error can come from any other source.
func (d *Depot) Pull(address string, key Key, pieces []Piece, count func(int64)) error {
	dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: dialTimeout}, Config: key.config()}
	conn, err := dialer.DialContext(d.ctx, "tcp4", address)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(d.ctx, func() { _ = conn.Close() })()
	if err := errors.Join(conn.SetWriteDeadline(time.Now().Add(patience)), gob.NewEncoder(conn).Encode(pieces)); err != nil {
		return err
	}
	_, err = d.Receive(&frameReader{peer: &pacedReader{conn: conn}, count: count}, pieces)
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Errorf("it sent less than %d MiB in %s", quota>>20, patience)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("it hung up")
	}
	if damage, ok := errors.AsType[*fault.Error](err); ok {
		return damage.Cause // whose remedy is meant for media
	}
	return err
}

// pacedReader counts only the time spent waiting, so a host whose own disk is slow blames nobody.
type pacedReader struct {
	conn     net.Conn
	waited   time.Duration
	received int
}

func (r *pacedReader) Read(p []byte) (int, error) {
	started := time.Now()
	if err := r.conn.SetReadDeadline(started.Add(patience - r.waited)); err != nil {
		return 0, err
	}
	n, err := r.conn.Read(p)
	if r.waited, r.received = r.waited+time.Since(started), r.received+n; r.received >= quota {
		r.forgive()
	}
	return n, err
}

func (r *pacedReader) forgive() { r.waited, r.received = 0, 0 }

type frameReader struct {
	peer  *pacedReader
	count func(int64)
	left  uint32
}

func (r *frameReader) Read(p []byte) (int, error) {
	for r.left == 0 {
		if err := binary.Read(r.peer, binary.BigEndian, &r.left); err != nil {
			return 0, err
		}
		if r.left == 0 {
			r.peer.forgive()
		}
	}
	n, err := r.peer.Read(p[:min(uint32(len(p)), r.left)])
	r.left -= uint32(n)
	r.count(int64(n))
	return n, err
}
