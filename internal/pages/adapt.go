package pages

import (
	"bufio"
	"bytes"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"ferry/internal/redact"
)

// keptHeaders are those of a reply that reach the viewer.
var keptHeaders = []string{"Content-Type", "Cache-Control", "Last-Modified", "X-Frame-Options", "X-Content-Type-Options", "Content-Security-Policy"}

// closedLinks hides the links to what is not open: event logs, dumps, a daemon's own log, and a NodeManager's menu.
const closedLinks = `<style>a[href*="/api/v1/"][href$="/logs"], a[href*="threadDump"], a[href*="heapHistogram"], ` +
	`a[href*="/kill/"], a[href*="logPage/?self"], #nav, #navcell { display: none !important }</style>`

var errGone = errors.New("the log is gone")

// linkPattern finds what rewrite changes. Only a quoted address is a link, so that logs read as they were written.
func linkPattern(secret string) *regexp.Regexp {
	return regexp.MustCompile(regexp.QuoteMeta(secret) + `|["'](?:http:)?//[\w.-]+:\d+(?:/proxy/)?|(?:href|src)="/\w|</title>`)
}

// adapt makes a reply's redirect and links lead through the gateway.
func (g *gateway) adapt(reply *http.Response, to route) error {
	location, err := reply.Location()
	maps.DeleteFunc(reply.Header, func(key string, _ []string) bool { return !slices.Contains(keptHeaders, key) })
	if err == nil {
		base, known := g.local(location.Host, location.Path)
		if !known {
			return errors.New("it redirects to what is not among the read-only pages")
		}
		reply.Header.Set("Location", (&url.URL{Path: base + location.Path, RawQuery: location.RawQuery}).String())
	}
	reply.ContentLength, reply.Trailer = -1, nil

	kind := reply.Header.Get("Content-Type")
	isHTML := strings.Contains(kind, "html")
	edit := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte(g.Secret), []byte(redact.Mask)) }
	switch {
	case strings.HasSuffix(to.path, "/log-view.js") || strings.HasSuffix(to.path, "/spark-sql-viz.js"):
		edit = func(text []byte) []byte { return unprefixed.ReplaceAll(text, []byte("${1}"+to.prefix()+"${2}")) }
	case strings.HasPrefix(to.path, "/static/"):
	case isHTML || strings.Contains(kind, "json"):
		edit = func(text []byte) []byte {
			return g.links.ReplaceAllFunc(text, func(found []byte) []byte { return []byte(g.rewrite(string(found), to, isHTML)) })
		}
	}
	if isLogPath(to.kind, to.path) {
		editLinks := edit
		edit = func(text []byte) []byte { return editLinks([]byte(redact.Text(string(text)))) }
	}
	body := bufio.NewReader(reply.Body)
	if start, _ := body.Peek(body.Size()); to.kind == NodeManager && movedAway.Match(start) {
		return errGone
	}
	reply.Body = newEditor(body, reply.Body, edit)
	return nil
}

// unprefixed finds the two requests for which Spark's scripts forget the prefix.
var unprefixed = regexp.MustCompile(`(return "|fetch\(")(/log"|/static/)`)

// movedAway is the title of the page that a NodeManager shows for a container whose logs it no longer has.
var movedAway = regexp.MustCompile(`<title>\s*(Failed redirect|Redirecting to log server)`)

// local returns what stands for http://hostPort before a path.
func (g *gateway) local(hostPort, path string) (base string, known bool) {
	if g.Scheduler.YARN && slices.Contains(g.Scheduler.Masters, hostPort) {
		return "", strings.HasPrefix(path, "/proxy/")
	}
	_, address, known := g.find(hostPort)
	return "/" + address, known
}

func (g *gateway) rewrite(found string, to route, isHTML bool) string {
	switch {
	case found == g.Secret:
		return redact.Mask
	case found == "</title>":
		if isHTML {
			return found + closedLinks
		}
	case found[0] == '"' || found[0] == '\'':
		_, address, _ := strings.Cut(found, "//")
		hostPort, path := address, ""
		if i := strings.Index(address, "/"); i >= 0 {
			hostPort, path = address[:i], address[i:]
		}
		if base, known := g.local(hostPort, path); known {
			return found[:1] + base + path
		}
	case to.kind == NodeManager: // Spark adds the prefix itself
		return strings.Replace(found, `"/`, `"`+to.prefix()+"/", 1)
	}
	return found
}
