package machine

import (
	"context"
	"io"
	"net/http"
	"time"
)

const (
	requestTimeout = 20 * time.Second
	maxReply       = 64 << 20
)

// Request is an HTTP request to a daemon, made from its own host so that no tunnel is needed.
type Request struct{ Method, URL string }

// Response is the daemon's answer.
type Response struct {
	Status int
	Body   []byte
}

// A zero Transport uses no proxy.
var daemonClient = &http.Client{
	Timeout: requestTimeout, Transport: &http.Transport{},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// HTTP makes a request.
func (m *Machine) HTTP(ctx context.Context, request Request) (Response, error) {
	outgoing, err := http.NewRequestWithContext(ctx, request.Method, request.URL, nil)
	if err != nil {
		return Response{}, err
	}
	outgoing.Header.Set("Accept", "application/json")
	reply, err := daemonClient.Do(outgoing)
	if err != nil {
		return Response{}, err
	}
	defer func() { _ = reply.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxReply))
	return Response{reply.StatusCode, body}, err
}
