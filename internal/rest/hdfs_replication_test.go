package rest

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// startNameNode serves a root directory of 100-byte files with the given replication factors, and refuses to change "quota".
// It stands in for the faults that the lab's HDFS does not have.
func startNameNode(t *testing.T, factors map[string]int, attribute *string) *HDFS {
	var mutex sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		name, query := strings.TrimPrefix(r.URL.Path, "/webhdfs/v1/"), r.URL.Query()
		var reply any
		switch operation := query.Get("op"); {
		case operation == "GETXATTRS":
			reply = map[string]any{"XAttrs": []any{map[string]string{"name": replicationAttribute, "value": *attribute}}}
		case operation == "SETXATTR":
			*attribute = query.Get("xattr.value")
		case operation == "LISTSTATUS_BATCH":
			var entries []Entry
			for name, factor := range factors {
				entries = append(entries, Entry{Name: name, Size: 100, Replication: factor})
			}
			reply = map[string]any{"DirectoryListing": map[string]any{"partialListing": map[string]any{"FileStatuses": map[string]any{"FileStatus": entries}}}}
		case name == "quota":
			w.WriteHeader(http.StatusForbidden)
		default:
			factors[name], _ = strconv.Atoi(query.Get("replication"))
		}
		_ = json.NewEncoder(w).Encode(reply)
	}))
	t.Cleanup(server.Close)
	return &HDFS{NameNodes: []string{server.Listener.Addr().String()}}
}

func TestRaiseReplication(t *testing.T) {
	for name, test := range map[string]struct {
		before, after           map[string]int
		freeBytes, missingBytes int64
		attribute, problem      string
	}{
		"only the previous default is raised": {map[string]int{"a": 1, "b": 2, "c": 5}, map[string]int{"a": 1, "b": 3, "c": 5}, 100, 0, `"3"`, ""},
		"the replicas do not fit":             {map[string]int{"a": 2, "b": 2}, map[string]int{"a": 2, "b": 2}, 150, 50, `"2"`, ""},
		"a quota is exceeded":                 {map[string]int{"quota": 2, "b": 2}, map[string]int{"quota": 2, "b": 3}, 200, 0, `"2"`, "/quota"},
	} {
		t.Run(name, func(t *testing.T) {
			attribute := `"2"`
			result, err := startNameNode(t, test.before, &attribute).RaiseReplication(t.Context(), ReplicationRequest{Target: 3, FreeBytes: test.freeBytes})
			if (err != nil) != (test.problem != "") || err != nil && !strings.Contains(err.Error(), test.problem) {
				t.Errorf("the error is %v", err)
			}
			if !maps.Equal(test.before, test.after) || result.MissingBytes != test.missingBytes || attribute != test.attribute {
				t.Errorf("factors %v, attribute %s, result %+v", test.before, attribute, result)
			}
		})
	}
}
