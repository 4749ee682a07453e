package output

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ferry/internal/fault"
	"ferry/internal/jobs"
	"ferry/internal/node"
	"ferry/internal/redact"
	"ferry/internal/term"
	"ferry/internal/wait"
	"ferry/templates"
)

// gatherTimeout is how long YARN gets to move an ended application's logs to HDFS.
const gatherTimeout = time.Minute

// Show prints the logs of an application's driver and then of its executors. One that is missing does not stop the rest.
func Show(ctx context.Context, ui *term.UI, prefix node.Prefix, site *jobs.Site, application string) (err error) {
	id, err := resolve(ctx, site, application)
	if err != nil {
		return err
	}
	logs, err := eventLogs(ctx, site, func(log jobs.EventLog) bool { return log.Application == id })
	if err != nil {
		return err
	}
	events := &jobs.Events{Job: jobs.Job{User: site.HDFS.User, Application: id}}
	if len(logs) > 0 {
		own := slices.IndexFunc(logs, func(log jobs.EventLog) bool { return log.Owner == site.HDFS.User })
		if events, err = site.Read(ctx, logs[max(own, 0)]); errors.Is(err, fs.ErrPermission) {
			return fault.Failed("%s belongs to %s", id, events.Job.User).Fix("ask that user for its logs")
		} else if err != nil {
			ui.Warnf("its event log is damaged, so some executors may be missing: %v", err)
		}
	}

	out := redact.NewWriter(ui.Out, readSecrets(prefix)...)
	defer func() { err = errors.Join(err, out.Flush()) }()
	hasDriver, driverErr := showDriver(ctx, out, site, events)
	hasExecutors := false
	switch {
	case strings.HasPrefix(id, "application_") && site.Scheduler.YARN:
		hasExecutors, err = true, showContainers(ctx, out, prefix, site, events.Job)
	case strings.HasPrefix(id, "app-"):
		hasExecutors, err = showExecutors(ctx, out, site, events)
	}
	if !hasDriver && !hasExecutors && driverErr == nil && err == nil {
		return fault.Failed("%s has no logs: they have expired, or it never ran here", id).Fix("run spark-logs alone to list your applications")
	}
	return errors.Join(driverErr, err)
}

// readSecrets returns the secrets in the settings files that the user can read.
func readSecrets(prefix node.Prefix) (secrets []string) {
	paths, _ := filepath.Glob(prefix.Current() + "/conf/*/*") // a prefix contains no pattern characters
	for _, path := range paths {
		if text, err := os.ReadFile(path); err == nil {
			secrets = append(secrets, redact.FindInFile(path, string(text))...)
		}
	}
	return slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) < redact.MinLiteralLength || redact.IsPlainWord(secret) })
}

func heading(out io.Writer, title string) {
	_, _ = fmt.Fprintf(out, "\n==> %s <==\n", term.Plain(title))
}

// showDriver prefers all that spark-submit printed. Spark's own copy has log messages only, but shells
// and drivers that still run have one too. A driver in cluster mode is among YARN's containers.
func showDriver(ctx context.Context, out io.Writer, site *jobs.Site, events *jobs.Events) (found bool, err error) {
	codes, err := site.ExitCodes(ctx)
	if err != nil {
		return false, err
	}
	title := "driver"
	submission := jobs.Submission{User: events.Job.User, ID: events.Submission}
	if code, ended := codes[submission]; ended {
		title = fmt.Sprintf("driver, exit code %d", code)
		// The launcher of a Python script stores the exit code without any output.
		if found, err = showFile(ctx, out, site, title, submission.OutputPath(code), false); found || err != nil {
			return found, err
		}
	}
	return showFile(ctx, out, site, title+", log messages only", templates.DriverLogDir+"/"+events.Job.Application+"_driver.log", true)
}

// showFile prints a file in HDFS under a heading. An empty file counts as missing unless showEmpty is set.
func showFile(ctx context.Context, out io.Writer, site *jobs.Site, title, path string, showEmpty bool) (found bool, err error) {
	file, err := site.HDFS.Open(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer func() { _ = file.Close() }()
	content := bufio.NewReader(file)
	if _, err := content.Peek(1); errors.Is(err, io.EOF) && !showEmpty {
		return false, nil
	} else if err != nil && !errors.Is(err, io.EOF) {
		return false, err
	}
	heading(out, title)
	_, err = io.Copy(out, content)
	return true, err
}

func showContainers(ctx context.Context, out io.Writer, prefix node.Prefix, site *jobs.Site, job jobs.Job) error {
	if err := wait.Until(ctx, gatherTimeout, time.Second, func() (bool, error) { return !site.Scheduler.Gathering(ctx, job.Application), nil }); err != nil {
		return err
	}
	heading(out, "containers")
	// The other files are YARN's launch scripts, which hold the job's environment.
	cmd := exec.CommandContext(ctx, prefix.Bin()+"/yarn", "logs", "-applicationId", job.Application, "-appOwner", job.User,
		"-log_files_pattern", "std(out|err).*")
	cmd.Stdout, cmd.Stderr = out, os.Stderr
	if err := cmd.Run(); err != nil {
		return fault.Failed("YARN gave no logs of %s: %w", job.Application, err).Fix("they may have expired; run spark-logs alone to list your applications")
	}
	return nil
}
