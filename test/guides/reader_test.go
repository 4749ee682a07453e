package guides

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"al.essio.dev/pkg/shellescape"

	"ferry/test/harness"
)

// reader is someone who types a page's commands into one shell, in a folder of their own.
type reader struct {
	dir string
	// tools goes before the rest of PATH.
	tools string
	// command starts a program on the reader's machine.
	command func(ctx context.Context, program string, args ...string) *exec.Cmd
	env     []string
}

// newReader starts with the named programs of Ferry's, and no other.
func newReader(t *testing.T, programs ...string) *reader {
	t.Helper()
	r := &reader{dir: roomyDir(t), tools: t.TempDir(), command: exec.CommandContext}
	for _, name := range programs {
		r.alias(t, name, harness.Binary(t, name))
	}
	return r
}

// roomyDir avoids /tmp, which is often small or noexec.
func roomyDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/var/tmp", "ferry-guide-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func (r *reader) alias(t *testing.T, name string, command ...string) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(r.tools, name), []byte("#!/bin/sh\nexec "+shellescape.QuoteCommand(command)+` "$@"`), 0o755))
}

// receive copies files from another reader's folder.
func (r *reader) receive(t *testing.T, from *reader, names ...string) {
	t.Helper()
	from.run(t, shellescape.QuoteCommand(slices.Concat([]string{"cp"}, names, []string{r.dir}))).OK()
}

// run also works while the test cleans up.
func (r *reader) run(t *testing.T, script string) harness.Result {
	t.Helper()
	cmd := r.command(context.WithoutCancel(t.Context()), "bash", "-e", "-o", "pipefail", "-c", script)
	cmd.Dir = r.dir
	cmd.Env = slices.Concat(os.Environ(), r.env, []string{"PATH=" + r.tools + ":" + os.Getenv("PATH")})
	return harness.Run(t, cmd)
}

// follow stops the test at the first step that fails, and fails it for each that does not print what the page quotes.
func (r *reader) follow(t *testing.T, path string, steps []step) {
	t.Helper()
	if len(steps) == 0 {
		t.Fatalf("%s has no commands", path)
	}
	logs := t.TempDir()
	logOf := func(s step) string { return filepath.Join(logs, strconv.Itoa(s.number)) }
	var script strings.Builder
	for _, s := range steps {
		fmt.Fprintf(&script, "{\n%s\n} &>%[2]s\n(($? == 0))\n: >%[2]s.done\n", s.text, shellescape.Quote(logOf(s)))
	}
	began := time.Now()
	shell := r.run(t, script.String())
	for _, s := range steps {
		printed, _ := os.ReadFile(logOf(s))
		transcript := fmt.Sprintf("%s:%d\n%s%s\n%s", path, s.number, prompt, s.text, printed)
		done, err := os.Stat(logOf(s) + ".done")
		if err != nil {
			t.Fatalf("%s%sfailed with exit code %d", transcript, shell.Stderr, shell.Code)
		}
		t.Logf("%s(%s)", transcript, done.ModTime().Sub(began).Round(time.Second))
		began = done.ModTime()
		if missing := s.missingFrom(string(printed)); len(missing) > 0 {
			t.Errorf("%s:%d: the command no longer prints %q", path, s.number, missing[0])
		}
	}
}
