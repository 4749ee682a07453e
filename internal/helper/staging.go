package helper

import (
	"context"
	"io"

	"ferry/internal/archive"
	"ferry/internal/machine"
	"ferry/internal/relay"
)

// stager lasts from call to call. A helper serves one admin, one call at a time.
var stager machine.Stager

// The operations that bring software to a host, each served by the method of machine.Stager with its name.
var (
	Expect = query("expect", func(m *machine.Machine, ctx context.Context, tables []archive.ChunkTable) ([]relay.Piece, error) {
		return stager.Expect(ctx, m, tables)
	})
	Relay = query("relay", func(_ *machine.Machine, ctx context.Context, request machine.Relaying) (string, error) {
		return stager.Relay(ctx, request)
	})
	Begin = action("begin", func(_ *machine.Machine, _ context.Context, request machine.Staging) error {
		stager.Begin(request)
		return nil
	})
	Await = query("await", func(*machine.Machine, context.Context, None) (relay.Report, error) { return stager.Await() })
	Give  = download("give", func(_ *machine.Machine, _ context.Context, pieces []relay.Piece, w io.Writer) error {
		return stager.Give(pieces, w)
	})
	Receive = upload("receive", func(_ *machine.Machine, _ context.Context, pieces []relay.Piece, stream io.Reader) (int, error) {
		return stager.Receive(pieces, stream)
	})
	End = action("end", func(*machine.Machine, context.Context, None) error {
		stager.End()
		return nil
	})
)
