package output

import (
	"context"
	"crypto/rand"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"ferry/internal/jobs"
	"ferry/internal/node"
	"ferry/internal/term"
)

// storeTimeout is the longest that HDFS can hold up a finished job.
const storeTimeout = 30 * time.Second

// Submit runs spark-submit, spark-sql or a Python script, and returns its exit code. It then puts that code and what the
// driver printed into HDFS, since Spark keeps neither. A failure to do so does not fail the job.
func Submit(ctx context.Context, ui *term.UI, prefix node.Prefix, command []string) (int, error) {
	id, record := rand.Text(), new(transcript)
	exitCode, err := supervise(command, id, record)
	startsNothing := len(command) == 2 && slices.Contains([]string{"--version", "--help", "-h"}, command[1])
	if err != nil || startsNothing {
		return exitCode, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	if err := store(ctx, prefix, jobs.Submission{ID: id}.OutputPath(exitCode), record.bytes()); err != nil {
		ui.Warnf("the driver's output and exit code were not kept: %v", err)
	}
	return exitCode, nil
}

func store(ctx context.Context, prefix node.Prefix, path string, output []byte) error {
	site, err := Open(ctx, prefix)
	if err != nil {
		return err
	}
	copies, err := os.ReadFile(prefix.Lists() + "/replication")
	if err != nil {
		return err
	}
	return site.HDFS.Create(ctx, path, strings.TrimSpace(string(copies)), output)
}

// supervisePython leaves the script's output alone, since a pipe would change its buffering and prompts.
// spark-env.sh tags only a JVM that this very process starts, because the exit code says nothing of a child process's job.
func supervisePython(command []string, id string) (int, error) {
	cmd := exec.Command("/bin/bash", append([]string{"-c", `FERRY_DRIVER_PID=$$ exec "$0" "$@"`}, command...)...)
	cmd.Env = append(os.Environ(), "FERRY_SUBMISSION="+id)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return runDriver(cmd)
}

func supervise(command []string, id string, record *transcript) (int, error) {
	if strings.HasPrefix(filepath.Base(command[0]), "python") {
		return supervisePython(command, id)
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = append(os.Environ(), "SPARK_SUBMIT_OPTS="+os.Getenv("SPARK_SUBMIT_OPTS")+" -D"+jobs.SubmissionProperty+"="+id)
	for _, stream := range []struct {
		child *io.Writer
		own   *os.File
	}{{&cmd.Stdout, os.Stdout}, {&cmd.Stderr, os.Stderr}} {
		outlet, err := newOutlet(tee{stream.own, record})
		if err != nil {
			return 0, err
		}
		defer outlet.finish()
		*stream.child = outlet.in
	}
	cmd.Stdin = os.Stdin
	stdout, _ := os.Stdout.Stat()
	stderr, _ := os.Stderr.Stat()
	switch {
	case filepath.Base(command[0]) == "spark-sql":
		cmd.Stdout = os.Stdout // that is the queries' results, or a terminal that its prompt needs
	case os.SameFile(stdout, stderr):
		cmd.Stderr = cmd.Stdout // one pipe keeps the order
	}
	return runDriver(cmd)
}

// runDriver runs cmd, relays signals to it, and returns its exit code as a shell would report it.
func runDriver(cmd *exec.Cmd) (int, error) {
	// Whoever kills this process means the driver. The kernel ties that to the thread that started it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	caught := catchSignals()
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	go relaySignals(caught, cmd.Process)
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return 0, err
	}
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
}
