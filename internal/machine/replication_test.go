package machine

import (
	"encoding/json"
	"os"
	"testing"

	"ferry/internal/node"
)

func TestLocalHDFSUsesTheSuperusersShortName(t *testing.T) {
	m := Machine{Prefix: node.Prefix(t.TempDir())}
	state, err := json.Marshal(node.State{Superuser: "hdfs@corp.example", Services: []node.Service{{Name: node.NameNode}}})
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(m.Prefix.State(), state, 0o600); err != nil {
		t.Fatal(err)
	}
	if hdfs, err := m.openLocalHDFS(); err != nil || hdfs.User != "hdfs" {
		t.Errorf("got %+v and %v, expected user hdfs", hdfs, err)
	}
}
