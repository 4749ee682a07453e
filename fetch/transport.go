package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/hashicorp/go-cleanhttp"
	"github.com/hashicorp/go-retryablehttp"
)

const (
	maxRetries   = 4
	maxRedirects = 10
	firstWait    = 250 * time.Millisecond
	longestWait  = 5 * time.Minute // also caps Retry-After
	dialTimeout  = 15 * time.Second
	// silenceTimeout is long because a caching proxy may fetch a whole file before it answers.
	silenceTimeout = 3 * time.Minute
)

// newHTTPClient stacks redirects on retries on credentials, so that each hop is judged alone.
func newHTTPClient(options Options, credentials *credentials) *http.Client {
	if options.Offline {
		return &http.Client{Transport: roundTripper(func(*http.Request) (*http.Response, error) { return nil, ErrOffline })}
	}
	// Reading the authorities would be a good part of a build that needs no download.
	network := sync.OnceValue(func() http.RoundTripper {
		transport := cleanhttp.DefaultPooledTransport()
		transport.MaxIdleConnsPerHost = parallelDownloads
		transport.DialContext, transport.Proxy = dial, options.route.proxy(credentials.proxyFor)
		transport.TLSClientConfig = &tls.Config{RootCAs: authorities(options.UI, options.route)}
		return transport
	})
	retrying := &retryablehttp.Client{
		HTTPClient: &http.Client{
			Transport:     authorizing(network, credentials),
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		RetryMax:     maxRetries,
		RetryWaitMin: firstWait,
		RetryWaitMax: longestWait,
		CheckRetry:   worthRetrying,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
		Backoff: func(shortest, longest time.Duration, attempt int, response *http.Response) time.Duration {
			wait := min(retryablehttp.DefaultBackoff(shortest, longest, attempt, response), longest)
			if response != nil && wait > 5*time.Second {
				options.UI.Stepf("%s is busy; trying again in %s", response.Request.URL.Host, wait.Round(time.Second))
			}
			return wait
		},
	}
	return &http.Client{Transport: &retryablehttp.RoundTripper{Client: retrying}, CheckRedirect: checkRedirect}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func authorizing(next func() http.RoundTripper, credentials *credentials) roundTripper {
	return func(request *http.Request) (*http.Response, error) {
		address, err := credentials.withTokens(request.URL)
		if err != nil {
			return nil, err
		}
		request = request.Clone(request.Context())
		request.URL = address
		if request.UserAgent() == "" {
			request.Header.Set("User-Agent", "ferry-bundle")
		}
		if login, found := credentials.lookup(request.URL); found && request.Header.Get("Authorization") == "" {
			request.SetBasicAuth(login.user, login.password)
		}
		return next().RoundTrip(request)
	}
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	switch {
	case len(earlier) >= maxRedirects:
		return fmt.Errorf("more than %d redirects", maxRedirects)
	case earlier[0].URL.Scheme == "https" && next.URL.Scheme != "https":
		return fmt.Errorf("redirected from HTTPS to unencrypted %s", next.URL.Host)
	}
	next.Header.Del("Referer") // it may hold a token
	if origin(next.URL) != origin(earlier[0].URL) {
		next.Header.Del("Authorization") // net/http would keep it for a subdomain or another port
	}
	return nil
}

// worthRetrying gives up at once on a host that cannot be reached, so that the next source gets its turn.
func worthRetrying(ctx context.Context, response *http.Response, err error) (bool, error) {
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return false, nil
	}
	if errors.Is(err, http.ErrSchemeMismatch) || errors.Is(err, errNoToken) {
		return false, nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, response, err)
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return impatientConn{conn}, nil
}

// impatientConn fails once its peer has been silent for too long, however long the transfer takes.
type impatientConn struct{ net.Conn }

func (c impatientConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(silenceTimeout))
	return c.Conn.Read(p)
}

func (c impatientConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(silenceTimeout))
	return c.Conn.Write(p)
}
