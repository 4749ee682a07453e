package relay

import (
	"context"
	"crypto/subtle"
	"errors"
	"io"
	"net"
	"os"
	"time"
)

// OfferProgram sends this program to whoever shows the ticket, until the listener is closed and ctx ends.
// The taker has only bash, and so no TLS. The program is no secret, and its digest comes over SSH.
func OfferProgram(ctx context.Context, listener net.Listener, ticket string) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
			// A taker that gets too little turns to the admin's machine.
			_ = errors.Join(sendProgram(conn, ticket), conn.Close())
		}()
	}
}

func sendProgram(conn net.Conn, ticket string) error {
	shown := make([]byte, len(ticket))
	if err := conn.SetReadDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	if _, err := io.ReadFull(conn, shown); err != nil || subtle.ConstantTimeCompare(shown, []byte(ticket)) != 1 {
		return err
	}
	program, err := os.Open("/proc/self/exe")
	if err != nil {
		return err
	}
	_, err = io.Copy(conn, program)
	return errors.Join(err, program.Close())
}
