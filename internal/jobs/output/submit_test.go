package output

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"ferry/internal/node"
	"ferry/internal/term"
	"ferry/test/harness"
)

const driverVariable = "FERRY_TEST_DRIVER"

// TestMain acts as the launcher when it is given a driver's script.
func TestMain(m *testing.M) {
	if script := os.Getenv(driverVariable); script != "" {
		code, _ := Submit(context.Background(), term.New(os.Stdout, os.Stderr), node.Prefix(os.Args[1]), []string{"bash", "-c", script})
		os.Exit(code)
	}
	m.Run()
}

func TestTheLauncherIsTransparent(t *testing.T) {
	harness.ResetSIGHUP(t)
	const waits = "echo ready; for _ in {1..500}; do sleep 0.01; done; exit 9"
	for name, test := range map[string]struct {
		before, script string
		signals        []syscall.Signal
		code           int
		want           string
	}{
		"streams and code": {script: `echo ready; read line; echo a; echo "$line" >&2; echo c; exit 3`, code: 3, want: "a\ninput\nc\nwarning: the driver's output"},
		"terminated":       {script: "trap 'echo tidy; exit 4' TERM;" + waits, signals: []syscall.Signal{syscall.SIGTERM}, code: 4, want: "tidy"},
		"a child stays":    {script: "echo ready; (for _ in {1..600}; do echo more; sleep 0.1; done; echo outlived) & echo last; exit 5", code: 5, want: "last"},
		"driver killed":    {script: "echo ready; kill -9 $$", code: 137},
		"nohup":            {before: "trap '' HUP;", script: waits, signals: []syscall.Signal{syscall.SIGHUP, syscall.SIGTERM}, code: 143},
		"hung up":          {script: waits, signals: []syscall.Signal{syscall.SIGHUP}, code: 129},
		"submission":       {script: "echo ready; echo $SPARK_SUBMIT_OPTS", want: "-Dspark.ferry.submission="},
	} {
		t.Run(name, func(t *testing.T) {
			cmd := exec.Command("bash", "-c", test.before+`exec "$0" "$1" 2>&1`, os.Args[0], t.TempDir())
			cmd.Env, cmd.Stdin = append(os.Environ(), driverVariable+"="+test.script), strings.NewReader("input\n")
			pipe, _ := cmd.StdoutPipe()
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			printed := bufio.NewReader(pipe)
			_, _ = printed.ReadString('\n')
			for _, signal := range test.signals {
				_ = cmd.Process.Signal(signal)
			}
			rest, _ := io.ReadAll(printed)
			if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != test.code || !strings.Contains(string(rest), test.want) || strings.Contains(string(rest), "outlived") {
				t.Errorf("%s after %q", cmd.ProcessState, rest)
			}
		})
	}
}
