package helper

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"sync"
	"time"

	"ferry/hosts/transport"
	"ferry/internal/fault"
)

// farewell is how long a helper gets to clean up before its session is cut.
const farewell = 3 * time.Second

// ErrLost is in the error of every call after the helper or the way to it has gone.
var ErrLost = errors.New("lost the helper")

// Client calls one host's helper. It is safe for concurrent use; calls take turns.
type Client struct {
	process *transport.Process
	abort   context.CancelFunc

	mu      sync.Mutex
	writer  *bufio.Writer
	out     *gob.Encoder
	in      *gob.Decoder
	closing sync.Once
}

// Call runs an operation on the host. Cancelling ctx ends the helper.
func (o Operation[Request, Response]) Call(ctx context.Context, c *Client, request Request) (response Response, err error) {
	err = c.exchange(ctx, &response, streams{}, o.name, request)
	return response, err
}

// Do is Call for an operation whose response does not matter.
func (o Operation[Request, Response]) Do(ctx context.Context, c *Client, request Request) error {
	_, err := o.Call(ctx, c, request)
	return err
}

// Send runs the operation while payload writes its bytes. After a failure the client is closed.
func (u Upload[Request, Response]) Send(ctx context.Context, c *Client, request Request, payload func(io.Writer) error) (response Response, err error) {
	err = c.exchange(ctx, &response, streams{payload: payload}, u.name, request)
	return response, err
}

// Fetch runs the operation and writes its bytes to sink. If sink fails, the rest is read and dropped.
func (d Download[Request]) Fetch(ctx context.Context, c *Client, request Request, sink io.Writer) error {
	return c.exchange(ctx, new(None), streams{sink: sink}, d.name, request)
}

type streams struct {
	payload func(io.Writer) error
	sink    io.Writer
}

func (c *Client) exchange(ctx context.Context, response any, bytes streams, values ...any) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer context.AfterFunc(ctx, c.Close)()
	sent := make(chan error, 1)
	go func() {
		err := c.send(values, bytes.payload)
		sent <- err
		if err != nil {
			_ = c.process.CloseWrite()
		}
	}()
	var result status
	var sinkErr error
	err := c.in.Decode(&result)
	for ; err == nil && len(result.Data) > 0; err = c.in.Decode(&result) {
		if sinkErr == nil {
			_, sinkErr = bytes.sink.Write(result.Data)
		}
		result.Data = result.Data[:0]
	}
	if err == nil && result.Code == fault.CodeOK {
		if err = c.in.Decode(response); err == nil {
			return errors.Join(<-sent, sinkErr)
		}
	}
	if err != nil || bytes.payload != nil {
		c.Close()
	}
	// The admin's own medium may be what failed, and then the helper saw only a stream cut short.
	if sendErr := <-sent; fault.CodeOf(sendErr) == fault.CodeUntrusted {
		return sendErr
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err == nil:
		return &fault.Error{Code: result.Code, Cause: errors.New(result.Message)}
	}
	return c.lost(err)
}

func (c *Client) send(values []any, payload func(io.Writer) error) error {
	for _, value := range values {
		if err := c.out.Encode(value); err != nil {
			return err
		}
	}
	if payload != nil {
		if err := payload(c.writer); err != nil {
			return err
		}
	}
	return c.writer.Flush()
}

// lost explains a helper that stopped answering.
func (c *Client) lost(err error) error {
	c.Close()
	if exit := c.process.Wait(); exit != nil {
		err = exit
	}
	return fault.Failed("%w: %w", ErrLost, err).Fix("check the host and the network, then run the command again; it goes on where it stopped")
}

// Close ends the helper.
func (c *Client) Close() {
	c.closing.Do(func() {
		defer c.abort()
		defer time.AfterFunc(farewell, c.abort).Stop()
		_ = c.process.CloseWrite()
		_ = c.process.Wait()
	})
}
