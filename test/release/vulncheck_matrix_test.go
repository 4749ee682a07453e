//go:build matrix

package release

import (
	"fmt"
	"testing"

	"ferry/test/harness"
)

// database writes a Go vulnerability database with one invented flaw in cobra, which Ferry calls.
func database(t *testing.T, fixedIn string) (address string) {
	const id, module, modified = "GO-0000-0001", "github.com/spf13/cobra", `"modified": "2027-01-01T00:00:00Z"`
	dir := t.TempDir()
	write(t, dir+"/index/db.json", "{"+modified+"}")
	write(t, dir+"/index/modules.json", fmt.Sprintf(`[{"path": %q, "vulns": [{"id": %q, %s, "fixed": %q}]}]`, module, id, modified, fixedIn))
	write(t, dir+"/ID/"+id+".json", fmt.Sprintf(`{"id": %q, %s, "summary": "An invented flaw", "database_specific": {}, "affected": [{
		"package": {"name": %[3]q, "ecosystem": "Go"},
		"ranges": [{"type": "SEMVER", "events": [{"introduced": "0"}, {"fixed": %[4]q}]}],
		"ecosystem_specific": {"imports": [{"path": %[3]q, "symbols": ["Command.AddCommand"]}]}}]}`, id, modified, module, fixedIn))
	return "file://" + dir
}

func TestVulncheckFailsOnAFinding(t *testing.T) {
	harness.NeedTool(t, "curl")
	sh(t, harness.Root(t), `make vulncheck "VULNDB=$1"`, database(t, "1.0.0")).Expect(0, "No vulnerabilities found")
	sh(t, harness.Root(t), `make vulncheck "VULNDB=$1"`, database(t, "1.999.0")).Expect(2, "GO-0000-0001", "AddCommand")
}
