package pages

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"time"
)

const (
	// maxRequests bounds those that are passed on at once, and with them this daemon's memory.
	maxRequests = 32
	// requestTimeout keeps a stalled viewer from holding its place. The history server takes minutes to replay a large log.
	requestTimeout = 5 * time.Minute
)

// Serve runs the gateway that a pages.json describes, until ctx ends.
func Serve(ctx context.Context, configPath string) error {
	text, err := os.ReadFile(configPath)
	if err != nil {
		return err
	}
	var config Config
	if err := json.Unmarshal(text, &config); err != nil {
		return fmt.Errorf("%s: %w", configPath, err)
	}
	server := &http.Server{Addr: config.Listen, Handler: newGateway(&config), ReadTimeout: requestTimeout, IdleTimeout: time.Minute, MaxHeaderBytes: 32 << 10}
	server.ReadHeaderTimeout = 10 * time.Second
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.ListenAndServe(); ctx.Err() == nil {
		return err
	}
	return nil
}

type gateway struct {
	*Config
	transport *http.Transport
	places    chan struct{}
	links     *regexp.Regexp
}

func newGateway(config *Config) *gateway {
	// A driver on YARN answers only the masters' cluster addresses.
	own, _ := netip.ParseAddrPort(config.Listen)
	dialer := &net.Dialer{Timeout: 3 * time.Second, LocalAddr: &net.TCPAddr{IP: own.Addr().AsSlice()}}
	return &gateway{
		Config: config, places: make(chan struct{}, maxRequests), links: linkPattern(config.Secret),
		transport: &http.Transport{DialContext: dialer.DialContext, DisableCompression: true, IdleConnTimeout: 20 * time.Second, MaxResponseHeaderBytes: 64 << 10},
	}
}

// route is where a request goes: to address, with root+path, where path decides whether it may.
type route struct {
	kind                Kind
	address, root, path string
}

// prefix is what the route's pages must put before their own paths.
func (r route) prefix() string {
	return cmp.Or(r.root, "/"+r.address)
}

var (
	direct  = regexp.MustCompile(`^/([\w.-]+:\d+)(/.*)?$`)
	viaYARN = regexp.MustCompile(`^(/proxy/application_\d+_\d+)(/.*)?$`)
)

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case !g.admits(r.RemoteAddr):
		http.Error(w, "Your address is not in this cluster's allow_ui.", http.StatusForbidden)
		return
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "These pages are read-only.", http.StatusMethodNotAllowed)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	r = r.WithContext(ctx)
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(requestTimeout))
	select {
	case g.places <- struct{}{}:
		defer func() { <-g.places }()
	case <-ctx.Done():
		http.Error(w, "Too many pages are loading. Try again.", http.StatusServiceUnavailable)
		return
	}

	switch r.URL.Path {
	case "/":
		g.front(w, r)
	case "/favicon.ico":
		w.WriteHeader(http.StatusNoContent)
	default:
		g.pass(w, r)
	}
}

func (g *gateway) route(path string) (to route, found bool) {
	if match := viaYARN.FindStringSubmatch(path); match != nil {
		return route{kind: Application, root: match[1], path: match[2]}, g.Scheduler.YARN
	}
	if match := direct.FindStringSubmatch(path); match != nil {
		to.path = match[2]
		to.kind, to.address, found = g.find(match[1])
	}
	return to, found
}

func (g *gateway) pass(w http.ResponseWriter, r *http.Request) {
	to, open := g.route(r.URL.Path)
	var query url.Values
	if open {
		query, open = allow(to.kind, to.path, r.URL.Query())
	}
	if !open {
		g.notice(w, http.StatusForbidden, "This is not among the read-only pages.")
		return
	}
	if to.path == "" { // the page's relative links need the slash
		http.Redirect(w, r, r.URL.Path+"/", http.StatusFound)
		return
	}
	if to.address == "" {
		active, err := g.Scheduler.Active(r.Context())
		if err != nil {
			g.notice(w, http.StatusBadGateway, "No ResourceManager is active.")
			return
		}
		to.address = active.Address
	}
	proxy := httputil.ReverseProxy{
		Transport: g.transport,
		// Nothing of the viewer's goes on but the path and the query: no body, cookie, upgrade or other header.
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL = &url.URL{Scheme: "http", Host: to.address, Path: to.root + to.path, RawQuery: query.Encode()}
			p.Out.Method, p.Out.Host, p.Out.Body, p.Out.ContentLength, p.Out.TransferEncoding = http.MethodGet, "", nil, 0, nil
			p.Out.Header = http.Header{"Accept": {"*/*"}, "X-Forwarded-Context": {to.prefix()}}
		},
		ModifyResponse: func(reply *http.Response) error { return g.adapt(reply, to) },
		ErrorHandler:   func(w http.ResponseWriter, _ *http.Request, err error) { g.explain(w, to, err) },
	}
	proxy.ServeHTTP(w, r)
}

func (g *gateway) explain(w http.ResponseWriter, to route, err error) {
	switch {
	case errors.Is(err, errGone):
		g.notice(w, http.StatusGone, "This application has ended, and YARN has moved its logs to HDFS. On the edge, 'spark-logs APPLICATION' shows them.")
	case to.kind == Application:
		g.notice(w, http.StatusBadGateway, "This application does not answer. If it has ended, the history server has its pages.")
	default:
		g.notice(w, http.StatusBadGateway, fmt.Sprintf("%s gave no page: %v", to.address, err))
	}
}
