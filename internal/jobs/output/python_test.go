package output

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"ferry/internal/jobs"
	"ferry/internal/jobs/jobstest"
	"ferry/internal/node"
	"ferry/internal/sizing"
	"ferry/templates"
	"ferry/test/harness"
)

// edgeValues describes an edge host whose prefix is the current directory.
var edgeValues = templates.Values{
	Prefix: node.Prefix("."), SparkHome: "/spark", HadoopHome: "/hadoop", Python: "/bin/true", Program: "/bin/true",
	Host: templates.Host{Host: sizing.Host{Machine: sizing.Machine{Edge: true}}},
}

func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
}

func TestThePythonLauncherSupervisesOnlySparkScripts(t *testing.T) {
	writeFiles(t, map[string]string{
		"python": templates.File("launch", edgeValues), "ferry-install": "#!/bin/bash\necho \"$@\"",
		"job.py": "import pyspark", "other.py": "import os",
	})
	for arguments, expected := range map[string]bool{
		"job.py --day 3": true, "-u job.py": true,
		"": false, "other.py job.py": false, "missing.py": false, "-i job.py": false, "-m pytest job.py": false,
	} {
		printed := harness.Run(t, exec.Command("./python", strings.Fields(arguments)...)).OK().Stdout
		if supervised := printed == "submit . /bin/true "+arguments+"\n"; supervised != expected {
			t.Errorf("python %s: the installer got %q", arguments, printed)
		}
	}
}

func TestOnlyTheDriversOwnJVMGetsTheSubmissionID(t *testing.T) {
	python := harness.NeedTool(t, "python3")
	_, sparkEnv := templates.Settings(templates.SparkEnv, edgeValues, map[string]string{"SPARK_SUBMIT_OPTS": "-Xss2m"})
	// Like Spark's own, this spark-submit sources spark-env.sh in the process that becomes the JVM.
	writeFiles(t, map[string]string{"spark-env.sh": sparkEnv, "spark-submit": "#!/bin/bash\n. ./spark-env.sh\necho \"$SPARK_SUBMIT_OPTS\" >options"})
	const startJVM = "import subprocess; subprocess.run(['./spark-submit', 'pyspark-shell'])"
	for name, test := range map[string]struct {
		command  []string
		exitCode int
		tagged   bool
	}{
		"spark-submit":      {[]string{"./spark-submit", "job.py"}, 0, true},
		"script":            {[]string{python, "-c", startJVM + "; raise ValueError"}, 1, true},
		"child script":      {[]string{python, "-c", `import subprocess, sys; subprocess.run([sys.executable] + sys.argv[1:])`, "-c", startJVM}, 0, false},
		"child application": {[]string{python, "-c", strings.Replace(startJVM, "pyspark-shell", "job.py", 1)}, 0, false},
	} {
		exitCode, err := supervise(test.command, "ID", new(transcript))
		options, readErr := os.ReadFile("options")
		tagged := strings.Contains(string(options), "-D"+jobs.SubmissionProperty+"=ID")
		if err != nil || readErr != nil || exitCode != test.exitCode || tagged != test.tagged || !strings.Contains(string(options), "-Xss2m") {
			t.Errorf("%s: exit code %d, options %q, errors %v, %v", name, exitCode, options, err, readErr)
		}
	}
}

func TestAnExitCodeWithoutOutputShowsTheDriverLog(t *testing.T) {
	masters := jobstest.New(t)
	masters.Files["/spark/driver-logs/submission-S-exit-1.log"] = jobstest.File{Owner: "ann"}
	masters.Files["/spark/driver-logs/local-1_driver.log"] = jobstest.File{Owner: "ann", Text: "ERROR planted"}
	var printed strings.Builder
	_, err := showDriver(t.Context(), &printed, masters.Site, &jobs.Events{Job: jobs.Job{User: "ann", Application: "local-1"}, Submission: "S"})
	if expected := "\n==> driver, exit code 1, log messages only <==\nERROR planted"; err != nil || printed.String() != expected {
		t.Errorf("got %q, %v", &printed, err)
	}
}
