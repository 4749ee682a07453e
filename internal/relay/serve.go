package relay

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"net"
	"time"

	"ferry/internal/archive"
)

// A peer asks for a gob list of pieces and gets their bytes in frames, each a length and that many bytes.
// An empty frame says that the sender has passed on all that it has, and is itself waiting.
const idleInterval = time.Second

// Serve answers the holders of key in the background, and closes the listener with the depot. Call it before Fill.
func (d *Depot) Serve(listener net.Listener, key Key) {
	d.listener = listener
	context.AfterFunc(d.ctx, func() { _ = listener.Close() })
	go func() {
		defer func() { _ = listener.Close() }()
		for config := key.config(); ; {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer context.AfterFunc(d.ctx, func() { _ = conn.Close() })()
				// The peer notices a stream that ends early, and turns to the admin's machine.
				_ = errors.Join(d.serve(conn, config), conn.Close())
			}()
		}
	}()
}

func (d *Depot) serve(plain net.Conn, config *tls.Config) (err error) {
	batch := &batchedConn{plain, bufio.NewWriterSize(plain, archive.ChunkSize)}
	defer func() { err = errors.Join(err, batch.unsent.Flush()) }()
	conn := tls.Server(batch, config)
	var pieces []Piece
	if err := errors.Join(conn.SetReadDeadline(time.Now().Add(patience)), gob.NewDecoder(conn).Decode(&pieces)); err != nil {
		return err
	}
	frames := writerFunc(func(p []byte) (int, error) {
		if _, err := conn.Write(binary.BigEndian.AppendUint32(nil, uint32(len(p)))); err != nil {
			return 0, err
		}
		return conn.Write(p)
	})
	return d.send(frames, pieces, func() error {
		_, err := frames(nil)
		return errors.Join(err, batch.unsent.Flush())
	})
}

// batchedConn gathers TLS's 16 KiB records, each of which would be a system call. It sends them before it waits for an answer.
type batchedConn struct {
	net.Conn
	unsent *bufio.Writer
}

func (c *batchedConn) Write(p []byte) (int, error) { return c.unsent.Write(p) }

func (c *batchedConn) Read(p []byte) (int, error) {
	if err := c.unsent.Flush(); err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}
