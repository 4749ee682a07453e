package release

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"ferry/test/harness"
)

func TestVulncheckFailsWithoutADatabase(t *testing.T) {
	harness.NeedTool(t, "curl")
	harness.NeedTool(t, "make")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/index/db.json.gz" {
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	defer server.Close()
	t.Setenv("no_proxy", "127.0.0.1")
	// With a reachable database, the exit code is the scanner's.
	sh(t, harness.Root(t), `.ci/vulncheck "$1" sh -c 'exit 3'`, server.URL).Expect(3)

	runVulncheck := func(database string) harness.Result {
		return sh(t, harness.Root(t), `make vulncheck "VULNDB=$1"`, database)
	}
	runVulncheck(server.URL+"/forbidden").Expect(2, "is unreachable", "403", "VULNDB=")
	runVulncheck("file://"+t.TempDir()).Expect(2, "is unreachable")
}

func TestMakeTestDoesNotContactTheVulnerabilityDatabase(t *testing.T) {
	harness.NeedTool(t, "make")
	commands := sh(t, harness.Root(t), "make --dry-run test matrix demo").OK().Stdout
	if !strings.Contains(commands, "go test") || strings.Contains(commands, "vulncheck") {
		t.Errorf("expected go test and no vulncheck in:\n%s", commands)
	}
}
