package apply

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"ferry/internal/node"
	"ferry/internal/rest"
)

func TestSetUpFolder(t *testing.T) {
	const (
		absent = `{"RemoteException":{"exception":"FileNotFoundException"}}`
		access = "SETPERMISSION /in%[1]s permission=0750; SETOWNER /in%[1]s group=staff&owner=ann; "
	)
	status := func(kind, owner string) string {
		return fmt.Sprintf(`{"FileStatus":{"type":%q,"owner":%q,"group":"staff","permission":"750"}}`, kind, owner)
	}
	for _, test := range []struct {
		found  string
		listed bool
		want   string
	}{
		{absent, false, "MKDIRS /in.ferry-new ; " + fmt.Sprintf(access, ".ferry-new") + "RENAME /in.ferry-new destination=%2Fin; true <nil>"},
		{status("DIRECTORY", "ann"), true, "false <nil>"},
		{status("DIRECTORY", "bob"), false, "false <nil>"},
		{status("DIRECTORY", "bob"), true, fmt.Sprintf(access, "") + "true <nil>"},
		{status("FILE", "ann"), true, "false " + errNotFolder.Error()},
	} {
		var got strings.Builder
		namenode := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if query := r.URL.Query(); r.Method == http.MethodPut {
				query.Del("op")
				query.Del("user.name")
				fmt.Fprintf(&got, "%s %s %s; ", r.FormValue("op"), strings.TrimPrefix(r.URL.Path, "/webhdfs/v1"), query.Encode())
				return
			}
			if test.found == absent {
				w.WriteHeader(http.StatusNotFound)
			}
			fmt.Fprint(w, test.found)
		}))
		hdfs := &rest.HDFS{NameNodes: []string{namenode.Listener.Addr().String()}}
		changed, err := setUpFolder(t.Context(), hdfs, node.HDFSFolder{Path: "/in", Owner: "ann", Group: "staff", Mode: "0750"}, test.listed)
		namenode.Close()
		if fmt.Fprint(&got, changed, " ", err); got.String() != test.want {
			t.Errorf("with %s\n got %s\nwant %s", test.found, &got, test.want)
		}
	}
}
