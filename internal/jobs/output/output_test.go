package output

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"ferry/internal/jobs/jobstest"
	"ferry/internal/rest"
	"ferry/internal/term"
)

func TestALongTranscriptKeepsItsStartAndEnd(t *testing.T) {
	var record transcript
	record.add([]byte("first"))
	for range 20 {
		record.add(make([]byte, 1<<20))
	}
	record.add([]byte("last"))
	text := string(record.bytes())
	gap := fmt.Sprintf("\n[%d bytes are left out here]\n", 12<<20+9)
	if !strings.HasPrefix(text, "first") || !strings.HasSuffix(text, "last") || text[keptHead:len(text)-keptTail] != gap {
		t.Errorf("%d bytes", len(text))
	}
}

func TestOnlyOldLogsOfEndedJobsExpire(t *testing.T) {
	m, now := jobstest.New(t), time.Now()
	m.Running = []rest.Application{{ID: "app-2"}, {ID: "application_2"}}
	const bucket = "/yarn/logs/ann/bucket-logs-tfile/"
	kept := []string{"/spark/driver-logs/app-2_driver.log", "/spark/driver-logs/new", "/spark/events/app-1", bucket + "2/application_2/node", bucket + "3/new/node"}
	for _, path := range append([]string{"/spark/driver-logs/app-1_driver.log", bucket + "1/application_1/node"}, kept...) {
		m.Files[path] = jobstest.File{Modified: now.AddDate(0, 0, -91)}
		if strings.Contains(path, "new") {
			m.Files[path] = jobstest.File{Modified: now.AddDate(0, 0, -89)}
		}
	}
	for days, valid := range map[string]bool{"0": true, "-1": false, "": false, "90d": false} {
		m.Site.Settings[retainDays] = days
		if err := expire(t.Context(), m.Site, now); (err == nil) != valid || len(m.Files) != len(kept)+2 {
			t.Errorf("%q days gave %v and left %d files", days, err, len(m.Files))
		}
	}
	m.Site.Settings[retainDays] = "90"
	if err := expire(t.Context(), m.Site, now); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(kept, slices.Sorted(maps.Keys(m.Files))); diff != "" {
		t.Error(diff)
	}
}

func TestADeadWorkerHidesNoOtherLog(t *testing.T) {
	long := strings.Repeat("0123456\n", pieceSize/8+10)
	worker := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("logType") == "stdout" {
			_, _ = fmt.Fprint(w, "==== Bytes 0-0 of 0 of /work/stdout ====\nError: invalid log directory")
			return
		}
		start, _ := strconv.Atoi(r.FormValue("offset"))
		end := min(len(long), start+pieceSize)
		_, _ = fmt.Fprintf(w, "==== Bytes %d-%d of %d of /work/stderr ====\n%s", start, end, len(long), long[start:end])
	}))
	defer worker.Close()
	dead := httptest.NewServer(nil)
	dead.Close()

	const id = "app-20270101000000-0001"
	events := `{"Event":"SparkListenerApplicationStart","App Name":"nightly"}` + "\n"
	for i, url := range []string{dead.URL, worker.URL} {
		events += fmt.Sprintf(`{"Event":"SparkListenerExecutorAdded","Executor ID":"%d","Executor Info":{"Log Urls":{"stderr":"%s/logPage/"}}}`+"\n", i, url)
	}
	m := jobstest.New(t)
	m.Files["/spark/events/"+id] = jobstest.File{Owner: "ann", Text: events}
	m.Files["/spark/driver-logs/"+id+"_driver.log"] = jobstest.File{Owner: "ann", Text: "from the driver"}
	var out strings.Builder
	err := Show(t.Context(), term.New(&out, &out), "", m.Site, "nightly")
	if err == nil || !strings.Contains(err.Error(), dead.Listener.Addr().String()) {
		t.Errorf("got %v", err)
	}
	for _, want := range []string{"from the driver", "no longer has this log", "stderr <==\n" + long} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%.40q is missing", want)
		}
	}
}
