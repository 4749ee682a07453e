// Package helper runs ferry-install on a host as a short-lived helper, and calls it there.
//
// Both sides exchange gob values over the helper's standard streams, one call at a time:
// an operation's name and request, then a status and, if that is good, a response.
package helper

import (
	"context"
	"encoding/gob"
	"io"

	"ferry/internal/fault"
	"ferry/internal/machine"
	"ferry/internal/node"
)

// protocolVersion must match on both sides. They differ only where a host's
// architecture is not the admin's, and the helper comes from a bundle.
const protocolVersion = 3

// Command is the hidden subcommand that serves the protocol.
const Command = "helper"

type greeting struct {
	Protocol      int
	Prefix        node.Prefix
	ManagesSystem bool
}

// status ends a call, unless it has Data, which is a piece of a download.
type status struct {
	Code    fault.Code
	Message string
	Data    []byte
}

// None is the request or response of an operation that has none.
type None bool

// Operation is a call that the helper serves.
type Operation[Request, Response any] struct{ name string }

// Upload is an operation whose request is followed by raw bytes. After a failure the helper ends.
type Upload[Request, Response any] struct{ name string }

// Download is an operation that answers with any number of bytes.
type Download[Request any] struct{ name string }

// call is the helper's side of one operation.
type call struct {
	in *gob.Decoder
	// bytes carries an upload in, and a download out.
	bytes io.ReadWriter
}

type handler struct {
	serve    func(context.Context, *machine.Machine, call) (any, error)
	isUpload bool
}

var handlers = map[string]handler{}

func register[Request any](name string, isUpload bool, serve func(*machine.Machine, context.Context, Request, io.ReadWriter) (any, error)) {
	handlers[name] = handler{func(ctx context.Context, m *machine.Machine, c call) (any, error) {
		var request Request
		if err := c.in.Decode(&request); err != nil {
			return nil, err
		}
		return serve(m, ctx, request, c.bytes)
	}, isUpload}
}

func query[Request, Response any](name string, serve func(*machine.Machine, context.Context, Request) (Response, error)) Operation[Request, Response] {
	register(name, false, func(m *machine.Machine, ctx context.Context, request Request, _ io.ReadWriter) (any, error) {
		return serve(m, ctx, request)
	})
	return Operation[Request, Response]{name}
}

func action[Request any](name string, serve func(*machine.Machine, context.Context, Request) error) Operation[Request, None] {
	return query(name, func(m *machine.Machine, ctx context.Context, request Request) (None, error) {
		return false, serve(m, ctx, request)
	})
}

// upload's serve must read exactly the bytes that were sent, unless it fails.
func upload[Request, Response any](name string, serve func(*machine.Machine, context.Context, Request, io.Reader) (Response, error)) Upload[Request, Response] {
	register(name, true, func(m *machine.Machine, ctx context.Context, request Request, bytes io.ReadWriter) (any, error) {
		return serve(m, ctx, request, bytes)
	})
	return Upload[Request, Response]{name}
}

func download[Request any](name string, serve func(*machine.Machine, context.Context, Request, io.Writer) error) Download[Request] {
	register(name, false, func(m *machine.Machine, ctx context.Context, request Request, bytes io.ReadWriter) (any, error) {
		return None(false), serve(m, ctx, request, bytes)
	})
	return Download[Request]{name}
}
