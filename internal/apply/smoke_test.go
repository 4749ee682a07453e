//go:build matrix

package apply

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"ferry/hosts"
	"ferry/internal/content"
	"ferry/internal/fleet"
	"ferry/internal/helper/helpertest"
	"ferry/internal/node"
	"ferry/internal/plan/plantest"
	"ferry/internal/smoke"
	"ferry/internal/term"
)

func TestMain(m *testing.M) { helpertest.Main(m) }

// The test takes the 90 seconds for which the smoke tests wait for a free executor.
func TestApplyFailsIfTheSmokeTestsGetNoExecutor(t *testing.T) {
	master := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"status": "ALIVE", "workers": [{"host": "127.0.0.1", "state": "ALIVE", "coresfree": 0}], "activeapps": [{"id": "app-1"}]}`)
	}))
	defer master.Close()
	cluster, err := hosts.Local(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	f := fleet.Connect(t.Context(), cluster, nil, term.Discard())
	defer f.Close()
	f.Members[0].State = &node.State{
		Address: "127.0.0.1", Ports: map[string]int{"spark_master_web": master.Listener.Addr().(*net.TCPAddr).Port}, Submits: true,
		Versions: map[content.Kind]string{content.KindSpark: "3.5.7"}, Services: []node.Service{{Name: node.SparkMaster}}, Executors: node.Executors{Cores: 1},
	}
	r := newRun(f, nil, nil, Options{})
	r.plan = plantest.New().Plan(t)
	if err := r.smoke(t.Context()); !errors.Is(err, smoke.ErrNoRoom) {
		t.Errorf("the smoke step returned %v, expected %v", err, smoke.ErrNoRoom)
	}
}
