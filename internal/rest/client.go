// Package rest asks HDFS and the scheduler over HTTP.
package rest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"
)

// maxReply bounds a JSON answer. The largest is YARN's list of its last 10,000 applications.
const maxReply = 48 << 20

// Client makes requests. A nil Client stands for Direct.
type Client interface {
	Do(*http.Request) (*http.Response, error)
}

// Direct makes them from this machine, and uses no proxy.
var Direct Client = &http.Client{Transport: &http.Transport{
	DialContext: (&net.Dialer{Timeout: 3 * time.Second}).DialContext, ResponseHeaderTimeout: 30 * time.Second,
	MaxIdleConnsPerHost: 8, IdleConnTimeout: 5 * time.Second,
}}

func send(ctx context.Context, via Client, method, url string, content []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	if via == nil {
		via = Direct
	}
	return via.Do(request)
}

// Get returns the body of a page that answers with status 200.
func Get(ctx context.Context, via Client, url string) (io.ReadCloser, error) {
	reply, err := send(ctx, via, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	if reply.StatusCode != http.StatusOK {
		_ = reply.Body.Close()
		return nil, fmt.Errorf("%s answered with status %d", url, reply.StatusCode)
	}
	return reply.Body, nil
}

// GetJSON decodes such a page.
func GetJSON(ctx context.Context, via Client, url string, into any) error {
	body, err := Get(ctx, via, url)
	if err != nil {
		return err
	}
	return decode(body, into)
}

func decode(body io.ReadCloser, into any) error {
	defer func() { _ = body.Close() }()
	return json.NewDecoder(io.LimitReader(body, maxReply)).Decode(into)
}
