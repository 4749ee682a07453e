package jobs

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestFilesFoldIntoWhatAPersonWouldName(t *testing.T) {
	for file, want := range map[string]string{
		"/in/one.csv":                  "/in/one.csv",
		"/top":                         "/top",
		"/in/raw/part-00003-ab.csv":    "/in/raw",
		"/in/t/y=1/m=2/000001_0":       "/in/t",
		"/in/t/y=1/any.json":           "/in/t",
		"/in/env=prod/t/part-0":        "/in/env=prod/t",
		"/out/_temporary/0/k=1/part-0": "/out",
		"/out/.spark-staging-1/_temporary/0/k=1/part-0":   "/out",
		"/out/k=1/.hive-staging_hive_1/-ext-10000/part-0": "/out",
		"/lake/_delta_log/0.json":                         "/lake",
		"/models/m/metadata/part-00000":                   "/models/m",
		"/models/m/metadata/_temporary/0/a/part-00000":    "/models/m",
		"/models/m/metadata/part-00000-ab-c000.txt":       "/models/m",
		"/data/metadata/part-00000-ab-c000.parquet":       "/data/metadata",
		"/user/hive/warehouse/shop.db/sales/day=1/part-0": "shop.sales",
		"/user/hive/warehouse/sales":                      "default.sales",
		"s3a://key:hush@bucket/in/part-0":                 "s3a://key:********@bucket/in",
		"s3a://key:hush@bucket/in/rates.csv":              "s3a://key:********@bucket/in/rates.csv",
		"wasbs://store/in?sig=hush/a/b.csv":               "wasbs://store",
		"s3a://bucket/in/part-0":                          "s3a://bucket/in",
	} {
		p := newPlaces()
		p.addPath(file)
		if got := p.data().Names(); !slices.Equal(got, []string{want}) {
			t.Errorf("%s gave %q", file, got)
		}
	}
}

func TestListsStayShort(t *testing.T) {
	p := newPlaces()
	for _, name := range []string{"/m/bestModel/stages/0/data/part-0", "/m/metadata/part-00000", "/m-2/part-0"} {
		p.addPath(name)
	}
	for i := range 50 {
		p.addPath(fmt.Sprintf("/logs/%d.json", i))
	}
	if diff := cmp.Diff([]string{"/logs", "/m", "/m-2"}, p.data().Names()); diff != "" {
		t.Error(diff)
	}
	for i := range 5 * maxNames {
		p.addPath(fmt.Sprintf("/many/%d/part-0", i))
	}
	if data := p.data(); len(data.Paths) != maxNames || !data.Truncated {
		t.Errorf("%d paths, truncated: %t", len(data.Paths), data.Truncated)
	}
}

func planEvent(step planNode) string {
	plan, _ := json.Marshal(planNode{NodeName: "Project", Children: []*planNode{nil, &step}})
	return `{"Event":"` + sqlEvents + `SparkListenerSQLExecutionStart","sparkPlanInfo":` + string(plan) + "}\n"
}

func TestPlansNameTablesAndPaths(t *testing.T) {
	const insert = "Execute InsertIntoHadoopFsRelationCommand "
	for _, test := range []struct{ name, text, location, read, written string }{
		{name: "Scan parquet spark_catalog.shop.sales", location: "CatalogFileIndex(1 paths)[hdfs://ferry/user/hive/warehouse/shop.db/sales]", read: "shop.sales"},
		{name: "Scan hive shop.plain", read: "shop.plain"},
		{name: "Scan ExistingRDD"},
		{name: "Scan csv ", location: "InMemoryFileIndex(4 paths)[hdfs://ferry/a, b, hdfs://other/c, file:/d, ...]", read: "/a, b|file:/d|hdfs://other/c"},
		{text: insert + "hdfs://ferry/out, é, false, CSV, [path=/out, é], ErrorIfExists, [id]", written: "/out, é"},
		{text: insert + "hdfs:/t, [day=1], false, [day#2], Parquet, [a=b], Overwrite, `spark_catalog`.`shop`.`t`, index, [id]", written: "shop.t|/t"},
		{text: "Execute InsertIntoHiveTable `shop`.`plain`, serde, true, false, [id]", written: "shop.plain"},
	} {
		step := planNode{NodeName: test.name, SimpleString: test.text}
		step.Metadata.Location = test.location
		e := newEvents(EventLog{}, "hdfs://ferry")
		e.take([]byte(planEvent(step)), true)
		if read, written := strings.Join(e.read.data().Names(), "|"), strings.Join(e.written.data().Names(), "|"); read != test.read || written != test.written {
			t.Errorf("%+v gave %q and %q", test, read, written)
		}
	}
}

func auditLine(second int, allowed bool, user, command, path, context string) string {
	return fmt.Sprintf("2027-01-01 00:00:%02d,000 INFO audit: allowed=%t\tugi=%s (auth:SIMPLE)\tip=/192.0.2.1\tcmd=%s\tsrc=%s\tdst=null\tperm=null\tproto=rpc\tcallerContext=%s\n",
		second, allowed, user, command, path, context)
}

func TestTheAuditLogAddsToAJobOfTheSameUser(t *testing.T) {
	const id = "application_1_0001"
	const task = "SPARK_TASK_" + id + "_1_JId_0_SId_0_0_TId_0_0"
	var ledger Ledger
	scan := AuditScan{Report: func(f Finding) error { ledger.Add(f); return nil }}
	for _, file := range []string{
		auditLine(9, true, "bob", "open", "/late", task) +
			auditLine(1, true, "ann", "open", `/caf\u00E9\tcmd=create/metadata/part-00000`, task) +
			auditLine(2, false, "ann", "open", "/refused", task) +
			auditLine(3, true, "ann", "getfileinfo", "/looked", task) +
			auditLine(4, true, "ann", "create", "/user/ann/.sparkStaging/x.zip", "SPARK_CLIENT_"+id) +
			strings.Repeat("x", 2*maxAuditLine) + "\n" +
			auditLine(5, true, "ann", "create", "/out/_temporary/0/part-0", task) + "2027-01-01 00:00:06,000 INFO au",
		auditLine(7, true, "bob", "open", "/early", task),
	} {
		if err := scan.Read(strings.NewReader(file)); err != nil {
			t.Fatal(err)
		}
	}
	at := func(second int) time.Time { return time.Date(2027, 1, 1, 0, 0, second, 0, time.Local).UTC() }
	ledger.Add(Finding{Job: &Job{User: "ann", Application: id, Started: at(2), Outcome: Succeeded, Read: Data{Paths: []string{"/café\tcmd=create/data"}}}})
	ledger.Add(Finding{Job: &Job{User: "ann", Application: id, Started: at(0), Outcome: Failed, Written: Data{Tables: []string{"a.b"}}}})

	got := ledger.Report("c", Filter{}).Jobs
	none := []string{}
	want := []Job{
		{User: "ann", Application: id, Started: at(2), Outcome: Succeeded,
			Read: Data{Tables: none, Paths: []string{"/café\tcmd=create"}}, Written: Data{Tables: []string{"a.b"}, Paths: []string{"/out"}}},
		{User: "bob", Application: id, Started: at(7), Ended: at(9), Outcome: Unknown, Detail: got[1].Detail,
			Read: Data{Tables: none, Paths: []string{"/early", "/late"}}, Written: Data{Tables: none, Paths: none}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestNoCellIsAFormula(t *testing.T) {
	for name, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "\t=1": "' =1", "\r=1": "\uFFFD=1", "＝1": "'＝1",
		"a;=1": "a;'=1", "a\n=1": "a =1", `a-b, "c"`: `a-b, "c"`,
	} {
		var text strings.Builder
		if err := (&Report{Jobs: []Job{{Name: name}}}).WriteCSV(&text); err != nil {
			t.Fatal(err)
		}
		if rows, err := csv.NewReader(strings.NewReader(text.String())).ReadAll(); err != nil || rows[1][slices.Index(rows[0], "name")] != want {
			t.Errorf("%q gave %q, %v", name, rows, err)
		}
	}
}

func FuzzLogs(f *testing.F) {
	f.Add(planEvent(planNode{NodeName: "Scan hive a.b", SimpleString: "Execute InsertIntoHadoopFsRelationCommand hdfs:/a/k=1, false, "}))
	f.Add(`{"Event":"SparkListenerApplicationEnd","Timestamp":9000000000000000000,"ExitCode":1}` + "\n")
	f.Add(auditLine(1, true, "ann", "rename", `/a/\uD83D/part-0`, "SPARK_TASK_local-1"))
	f.Fuzz(func(t *testing.T, log string) {
		var ledger Ledger
		for _, extension := range []string{"", ".zstd"} {
			e := newEvents(EventLog{}, "hdfs://ferry")
			_ = decodeEvents(strings.NewReader(log), extension, func(line []byte, whole bool) bool { e.take(line, whole); return true })
			e.Job.Read, e.Job.Written = e.read.data(), e.written.data()
			ledger.Add(Finding{Job: new(e.conclude(witnesses{}))})
		}
		scan := AuditScan{Report: func(f Finding) error { ledger.Add(f); return nil }}
		if err := scan.Read(strings.NewReader(log)); err != nil {
			t.Fatal(err)
		}
		report := ledger.Report("c", Filter{})
		if _, err := json.Marshal(report); err != nil {
			t.Fatal(err) // which would end the stream of findings
		}
		var text strings.Builder
		_ = report.WriteCSV(&text)
		rows, err := csv.NewReader(strings.NewReader(text.String())).ReadAll()
		if err != nil || len(rows) != len(report.Jobs)+1 {
			t.Fatalf("%v in %q", err, &text)
		}
		for _, cell := range slices.Concat(rows...) {
			if strings.IndexAny(strings.TrimLeft(cell, " "), "=+-@\t\r") == 0 {
				t.Errorf("%q is a formula", cell)
			}
		}
	})
}
