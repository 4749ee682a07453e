package pages

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
)

const secret = "0123456789abcdef"

// rig is a gateway before one server, which answers as the test says.
type rig struct {
	*gateway
	address string
	asked   []*http.Request
}

func newRig(t *testing.T, kind Kind, answer http.HandlerFunc) *rig {
	r := new(rig)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.asked = append(r.asked, request)
		answer(w, request)
	}))
	t.Cleanup(server.Close)
	r.address = server.Listener.Addr().String()
	port := int(netip.MustParseAddrPort(r.address).Port())
	r.gateway = newGateway(&Config{
		Listen: "127.0.0.1:0", Secret: secret, Viewers: []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")},
		Targets: []Target{{kind, "node1", "127.0.0.1", port, port}},
	})
	return r
}

func (r *rig) send(request *http.Request) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	r.ServeHTTP(reply, request)
	return reply
}

func (r *rig) get(path string) *httptest.ResponseRecorder {
	return r.send(httptest.NewRequest(http.MethodGet, "/"+r.address+path, nil))
}

func silent(http.ResponseWriter, *http.Request) {}

func TestOnlyListedPathsArePassedOn(t *testing.T) {
	const log = "/logPage/?appId=app-1-0&executorId=0&logType="
	const container = "/node/containerlogs/container_1_0001_01_000002/ann/"
	for kind, paths := range map[Kind]struct{ open, closed []string }{
		Master: {[]string{"/", "/app/?appId=x", "/static/images/a.png"},
			[]string{"/app/kill/", "/workers/kill/", "/logPage/?self", "/proxy/x/", "/static/../app/kill", "/static/%2e%2e/app/kill", "/static/..;/json", "/static/a%0a", "//"}},
		Worker: {[]string{"/", log + "stderr"},
			[]string{"/json/", log + "../../secret", log + "stderr%0a", "/log?self&logType=out", "/log?driverId=d&logType=stderr",
				"/log?appId=..&executorId=0&logType=stderr", "/log?appId=app-1-0&executorId=../x&logType=stderr"}},
		Application: {[]string{"/jobs/job/?id=1", "/SQL/execution/?id=1", "/api/v1/applications/app-1/sql/sqlTable", "/api/v1/applications/app-1/stages/0/0/taskTable"},
			[]string{"/jobs/?OP=OPEN", "/jobs/job/kill/?id=1", "/stages/stage/kill/", "/executors/threadDump/", "/executors/heapHistogram/", "/api/v1/applications/app-1/executors/0/threads"}},
		History: {[]string{"/history/app-1/1/jobs/", "/api/v1/applications", "/api/v1/applications/app-1/1/allexecutors"},
			[]string{"/api/v1/applications/app-1/logs", "/api/v1/applications/app-1/1/logs", "/api/v1/applications/app-1%2flogs", "/api/v1/applications/app-1%252flogs",
				"/api/v1/applications/app-1/logs;/jobs", "/history/app-1/api/v1/applications/app-1/logs"}},
		NodeManager: {[]string{container + "stderr?start=-4096"},
			[]string{"/", "/conf", "/logs/", container + "launch_container.sh", container + "stderr/../launch_container.sh", "/ws/v1/node/containerlogs/c/stderr", "/container/c"}},
	} {
		r := newRig(t, kind, silent)
		for _, path := range paths.closed {
			if code := r.get(path).Code; code != http.StatusForbidden || len(r.asked) > 0 {
				t.Fatalf("%s %s gave %d", kind, path, code)
			}
		}
		for _, path := range paths.open {
			if code := r.get(path).Code; code != http.StatusOK {
				t.Errorf("%s %s gave %d", kind, path, code)
			}
		}
	}
}

func TestOtherClientsMethodsAndServersAreRefused(t *testing.T) {
	r, other := newRig(t, Master, silent), newRig(t, Master, silent)
	stranger := httptest.NewRequest(http.MethodGet, "/"+r.address+"/", nil)
	stranger.RemoteAddr = "198.51.100.1:1"
	stranger.Header.Set("X-Forwarded-For", "192.0.2.1")
	for request, want := range map[*http.Request]int{
		stranger: http.StatusForbidden,
		httptest.NewRequest(http.MethodPost, "/"+r.address+"/", nil):             http.StatusMethodNotAllowed,
		httptest.NewRequest(http.MethodGet, "/"+other.address+"/", nil):          http.StatusForbidden,
		httptest.NewRequest(http.MethodGet, "http://"+other.address+"/app", nil): http.StatusForbidden,
		httptest.NewRequest(http.MethodGet, "/proxy/application_1_0001/", nil):   http.StatusForbidden,
	} {
		if code := r.send(request).Code; code != want || len(r.asked)+len(other.asked) > 0 {
			t.Errorf("%s %s gave %d", request.Method, request.URL, code)
		}
	}
}

func TestAWorkerHearsOnlyWhatNamesALog(t *testing.T) {
	r := newRig(t, Worker, silent)
	request := httptest.NewRequest(http.MethodGet, "/"+r.address+"/log?appId=app-1-0&appId=..&executorId=0&logType=stdout&self&offset=5&byteLength=2000000000", strings.NewReader("body"))
	request.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {"websocket"}, "Cookie": {"a=b"}, "X-Forwarded-Context": {"/else"}}
	r.send(request)
	heard := r.asked[0]
	if heard.URL.RawQuery != "appId=app-1-0&byteLength=1048576&executorId=0&logType=stdout&offset=5" || len(heard.Header) != 2 ||
		heard.Header.Get("X-Forwarded-Context") != "/"+r.address || heard.ContentLength != 0 {
		t.Errorf("%s with %v", heard.URL, heard.Header)
	}
}

func TestLinksLeadThroughTheGatewayAndTheSecretIsMasked(t *testing.T) {
	var page string
	r := newRig(t, Master, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, page)
	})
	_, port, _ := strings.Cut(r.address, ":")
	// One long line puts links on the boundaries of pieces.
	const times = 20000
	page = strings.Repeat(fmt.Sprintf(`<a href="http://%s/app">%s</a> <a href='//NODE1.example:%s'> at http://%[1]s <a href="http://192.0.2.9:1">`, r.address, secret, port), times)
	want := strings.Repeat(fmt.Sprintf(`<a href="/%s/app">********</a> <a href='/%[1]s'> at http://%[1]s <a href="http://192.0.2.9:1">`, r.address), times)
	if got := r.get("/").Body.String(); got != want {
		t.Errorf("got %d bytes: %.200s", len(got), got)
	}
}

func TestRedirectsStayInside(t *testing.T) {
	var location string
	r := newRig(t, Application, func(w http.ResponseWriter, request *http.Request) {
		http.Redirect(w, request, location, http.StatusFound)
	})
	inside := "/" + r.address + "/jobs/?a=1"
	for target, want := range map[string]string{"http://" + r.address + "/jobs/?a=1": inside, "/jobs/?a=1": inside, "http://192.0.2.9:9870/": ""} {
		location = target
		if got := r.get("/").Header().Get("Location"); got != want {
			t.Errorf("%s became %q", target, got)
		}
	}
}

func TestSecretsInALogAreMasked(t *testing.T) {
	r := newRig(t, Worker, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "no driver for jdbc:x://db?pwd=HIDDEN&ssl=true\n")
	})
	for _, path := range []string{"/log", "/logPage"} {
		if body := r.get(path + "?appId=app-1-0&executorId=0&logType=stderr").Body.String(); body != "no driver for jdbc:x://db?pwd=********&ssl=true\n" {
			t.Errorf("%s returned %q", path, body)
		}
	}
}
