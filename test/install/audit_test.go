package install

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"ferry/test/harness"
)

// onLocalCluster returns a runner of ferry-install for a cluster under dir/ferry.
func onLocalCluster(t *testing.T, dir string) func(args ...string) harness.Result {
	return func(args ...string) harness.Result {
		t.Helper()
		return harness.Install(t, dir, append(args, "--local", "--prefix", "ferry")...)
	}
}

func TestAuditListsChangesAndFindsAnEdit(t *testing.T) {
	dir := t.TempDir()
	install, path := onLocalCluster(t, dir), dir+"/ferry/audit/local/log.jsonl"
	bundle, trust := bundleWith(t, "note")
	install("audit").Expect(1, "no host has an audit trail")
	install("apply", bundle, "--trust", trust, "--reason", strings.Repeat("x", 2001)).Expect(2, "longer than 2000")
	install("apply", bundle, "--trust", trust, "--reason", "CHG-1\n2020-01-01\tforged \x1b[2J").OK()
	install("apply", "--trust", trust, "--reason", "idle").Expect(0, "Nothing changed")
	install("stop", "--reason", "CHG-2").OK()

	table := install("audit").Expect(0, "apply bundle.tar", "sample 1", "succeeded", "CHG-2", "is intact. Entries: 4").Stdout
	if strings.Contains(table, "\n2020") || strings.Contains(table, "\x1b") || strings.Contains(table, "idle") {
		t.Errorf("the table is %q", table)
	}
	install("audit", "--long").Expect(0, "builder@example.org", "localhost: send", "--trust="+trust)

	install("uninstall", "--yes").OK()
	install("audit").Expect(0, "uninstall", "is intact. Entries: 6")

	sound, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, bytes.Replace(sound, []byte("CHG-2"), []byte("CHG-3"), 1), 0o600); err != nil {
		t.Fatal(err)
	}
	install("apply", bundle, "--trust", trust).Expect(0, "tampered")
	install("audit", "--json").Expect(4, `"intact": false`, "line 3 of the log was edited")
}

func TestApplyWritesAnAcceptanceReportHoweverItEnds(t *testing.T) {
	for member, verdict := range map[string]string{"note": "Applied, but not tested", "../escaped": "NOT ACCEPTED"} {
		dir := t.TempDir()
		bundle, trust := bundleWith(t, member)
		result := onLocalCluster(t, dir)("apply", bundle, "--trust", trust, "--reason", "CHG-1", "--report", "report.html")
		page, err := os.ReadFile(dir + "/report.html")
		for _, phrase := range []string{"<strong>" + verdict, "CHG-1", "builder@example.org", ">localhost</li>", "1 of 1 passed"} {
			if !bytes.Contains(page, []byte(phrase)) {
				t.Errorf("the report lacks %q (%v) after %s", phrase, err, result)
			}
		}
	}
}
