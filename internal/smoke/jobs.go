package smoke

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"time"

	"ferry/internal/content"
	"ferry/internal/helper"
	"ferry/internal/machine"
)

var (
	//go:embed submit.sh
	submitScript string
	//go:embed Smoke.scala
	scalaJob string
	//go:embed smoke.py
	pythonJob string
)

func (s *session) runJVM(ctx context.Context) error {
	rows := max(1, s.size/rowBytes)
	folder, place, coordinate := s.folder("jvm"), "in HDFS", ""
	if folder == "" {
		place = "in memory"
	}
	if i := slices.IndexFunc(s.edge.State.Packages, func(p string) bool { return strings.Count(p, ":") == 2 }); i >= 0 {
		coordinate = s.edge.State.Packages[i]
	}
	table := ""
	if s.edge.State.HasCatalog && folder != "" {
		table = fmt.Sprint("ferry_smoke_", s.seed)
	}
	s.fleet.UI.Stepf("Smoke tests on the JVM, from %s", s.edge.Name)
	results, failure, err := s.submit(ctx, "jvm", coordinate, fmt.Sprint(rows), folder, table)
	if err != nil {
		return err
	}
	for _, line := range results["tasks"] {
		if w := s.workerAt(line[0]); w != nil {
			w.JVMTasks, w.BytesRead, w.ReadTasks, w.LocalTasks = number(line[1]), number(line[2]), number(line[3]), number(line[4])
		}
	}
	checks := []check{{"pi-jvm", "pi", judgePi}, {"groupby", "group", judgeGroups(expectedGroups(s.seed, rows), rows, place)}}
	if folder != "" {
		for _, name := range []string{"parquet-snappy", "parquet-zstd"} {
			checks = append(checks, check{name, name, judgeNumber(parquetRows*(parquetRows-1)/2, "written and read back")})
		}
	}
	if table != "" {
		checks = append(checks, check{"catalog", "catalog", judgeNumber(parquetRows*(parquetRows-1)/2, "a table was created, read and dropped")})
	}
	if coordinate != "" {
		checks = append(checks, check{"packages", "packages", judgePackages(coordinate)})
	}
	s.Tests = append(s.Tests, judgeJob(checks, results, failure)...)
	return nil
}

func (s *session) runPython(ctx context.Context) error {
	s.fleet.UI.Stepf("Smoke tests in Python, from %s", s.edge.Name)
	results, failure, err := s.submit(ctx, "python", "", s.folder("python"))
	if err != nil {
		return err
	}
	for _, line := range results["tasks"] {
		if w := s.workerAt(line[0]); w != nil {
			w.PythonTasks = number(line[1])
		}
	}
	s.Tests = append(s.Tests, judgeJob([]check{
		{"pi-python", "pi", judgePi},
		{"python-version", "interpreter", s.judgeInterpreters},
		{"native-wheels", "imports", s.judgeImports},
		{"pandas-udf", "pandas-udf", judgeNumber(pythonRows*(pythonRows-1), "a column went through Arrow and back")},
		{"mllib", "mllib", judgeNumber(pythonRows, "a pipeline was fitted, saved, loaded and scored")},
	}, results, failure)...)
	return nil
}

// folder is a job's own place in HDFS, or "" in a cluster without it.
func (s *session) folder(job string) string {
	if !s.edge.State.Has(content.KindHadoop) {
		return ""
	}
	return fmt.Sprintf("/tmp/ferry-smoke-%s-%d", job, s.seed)
}

func (s *session) submit(ctx context.Context, job, packages string, args ...string) (results output, failure string, err error) {
	state := s.edge.State
	log := state.LogDir + "/smoke/" + job + ".log"
	small := ""
	if job == "python" || s.size <= DefaultSize {
		small = "small"
	}
	outcome, err := helper.Run.Call(ctx, s.edge.Helper, machine.Command{
		Purpose: "the job on " + s.edge.Name,
		Args:    append([]string{"bash", "submit.sh", job, log, packages, small, fmt.Sprint(state.Executors.Count), s.live, fmt.Sprint(s.seed)}, args...),
		Files:   map[string]string{"submit.sh": submitScript, "Smoke.scala": scalaJob, "smoke.py": pythonJob},
		Account: state.Accounts.Compute, Group: state.Accounts.UsersGroup, Log: log,
		Timeout: baseTimeout + time.Duration(s.size/slowestBytesPerSecond)*time.Second,
	})
	if err != nil || outcome.Failure != "" {
		s.removeFolder(ctx, job)
	}
	return parseOutput(outcome.Output), outcome.Failure, s.edge.Blame(err)
}
