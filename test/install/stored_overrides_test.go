package install

import (
	"encoding/json"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"ferry/internal/node"
	"ferry/test/harness"
)

func TestRollbackOmitsAStoredOverrideThatIsRefused(t *testing.T) {
	w := newWorkstation(t)
	w.apply(1).OK()
	records, err := filepath.Glob(filepath.Join(w.dir, "ferry/bundles/*.json"))
	if err != nil || len(records) != 1 {
		t.Fatalf("expected one release record, got %v, %v", records, err)
	}
	w.apply(2).OK()
	var record node.Release
	if err := json.Unmarshal([]byte(read(t, records[0])), &record); err != nil {
		t.Fatal(err)
	}
	record.Overrides = map[string]map[string]string{"spark-defaults": {"spark.master": "spark://old:7077", "spark.sql.shuffle.partitions": "3"}}
	text, err := json.Marshal(record)
	if err != nil {
		t.Fatal(err)
	}
	write(t, records[0], string(text))

	w.trusting("rollback").Expect(0, "is not restored: override spark.master")
	if restored := read(t, records[0]); strings.Contains(restored, "spark.master") || !strings.Contains(restored, "spark.sql.shuffle.partitions") {
		t.Errorf("the host recorded %s", restored)
	}
}

func TestRefusedOverrideBlocksOnlyCommandsThatPlan(t *testing.T) {
	directory := t.TempDir()
	// The SSH port is closed, so a command that accepts the file fails when it connects.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := listener.Addr().(*net.TCPAddr).Port
	if err := listener.Close(); err != nil {
		t.Fatal(err)
	}
	write(t, directory+"/cluster.toml", fmt.Sprintf(`name = "prod"
ssh = {port = %d}
host = [{name = "127.0.0.1", roles = ["master", "worker"]}]
[config.spark-defaults]
"spark.master" = "spark://old:7077"
`, port))
	for _, command := range []string{"check", "plan", "apply"} {
		harness.Install(t, directory, command).Expect(2, "cluster.toml:5: override spark.master")
	}
	for _, command := range []string{"status", "stop", "start"} {
		harness.Install(t, directory, command).Expect(1, "Connecting to 1 host")
	}
}
