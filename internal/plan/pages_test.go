package plan_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"ferry/internal/pages"
	"ferry/internal/plan/plantest"
)

func TestThePagesDaemonKnowsOnlyWebPortsOfSparkAndOfLogs(t *testing.T) {
	for scheduler, want := range map[string]string{
		"standalone": "[192.0.2.1:8080] n0:8080 n0:18080 n1:8081 n2:8081 n3:4040",
		"yarn":       "[192.0.2.1:8088] n0:18080 n1:4040 n1:8042 n2:4040 n2:8042 n3:4040",
	} {
		site := plantest.New()
		site.Top = "allow_ui = ['198.51.100.0/24']\nscheduler = '" + scheduler + "'"
		var config pages.Config
		for _, tree := range site.Plan(t).Hosts[0].Desired.Trees {
			for _, file := range tree.Files {
				if file.Path == "pages.json" && (json.Unmarshal([]byte(file.Text), &config) != nil || file.Mode != 0o640) {
					t.Errorf("it holds the secret: %+v", file)
				}
			}
		}
		got := fmt.Sprint(config.Scheduler.Masters)
		for _, target := range config.Targets {
			got += fmt.Sprintf(" %s:%d", target.Host, target.First)
		}
		if got != want || config.Listen != "192.0.2.1:8090" || config.Viewers[0].String() != "198.51.100.0/24" {
			t.Errorf("%s: %s in %+v", scheduler, got, config)
		}
	}
}
