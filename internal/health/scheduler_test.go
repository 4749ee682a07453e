package health

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"ferry/internal/rest"
)

func TestBothSchedulersReadAlike(t *testing.T) {
	pages := map[string]string{
		"/json/": `{"status":"ALIVE","activeapps":[{"id":"1","name":"etl","user":"ann"}],"workers":[
			{"host":"b","state":"ALIVE","coresfree":2,"memoryfree":900},{"host":"c","state":"DEAD","coresfree":8,"memoryfree":9000}]}`,
		"/ws/v1/cluster/info": `{"clusterInfo":{"haState":"ACTIVE"}}`,
		"/ws/v1/cluster/apps": `{"apps":{"app":[{"id":"1","name":"etl","user":"ann"}]}}`,
		"/ws/v1/cluster/nodes": `{"nodes":{"node":[{"nodeHostName":"b","state":"RUNNING","availMemoryMB":900},
			{"nodeHostName":"c","state":"UNHEALTHY","healthReport":"full","availMemoryMB":9000},
			{"nodeHostName":"d","state":"DECOMMISSIONING","numContainers":1},{"nodeHostName":"e","state":"DECOMMISSIONING"}]}}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, pages[r.URL.Path]) }))
	defer server.Close()
	for yarn, want := range map[bool]string{false: "[b] map[] []", true: "[b] map[c:full] [d]"} {
		overview, err := rest.Master{YARN: yarn, Address: server.Listener.Addr().String()}.Overview(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		s := schedulerOf("master", overview)
		if got := fmt.Sprint(s.Live, s.Unhealthy, s.Draining, s.Jobs); got != want+` [1, "etl", of ann]` {
			t.Errorf("got %s, want %s", got, want)
		}
		if !s.HasRoom(2, 900) || s.HasRoom(1, 901) || s.HasRoom(3, 1) != yarn {
			t.Errorf("wrong room in %+v", s)
		}
	}
}
