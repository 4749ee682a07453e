package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// bench is the run of one suite. Like a test, it ends at the first failure, and then cleans up.
type bench struct {
	ctx    context.Context
	runs   int
	alone  bool
	wanted []string

	// root is the checkout. dir goes with the suite, and cache stays for the next run.
	root, dir, cache string
	env              []string
	cleanUps         []func()
	results          []result
}

type failure struct{ error }

func must(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func get[T any](value T, err error) T {
	must(err)
	return value
}

func (b *bench) attempt(suite func(*bench)) (err error) {
	defer func() {
		problem := recover()
		for _, cleanUp := range slices.Backward(b.cleanUps) {
			cleanUp()
		}
		if failed, ok := problem.(failure); ok {
			err = failed.error
		} else if problem != nil {
			panic(problem)
		}
	}()
	b.root, b.cache = get(os.Getwd()), filepath.Join(get(os.UserCacheDir()), "ferry-bench")
	must(os.MkdirAll(b.cache, 0o755))
	b.dir = get(os.MkdirTemp("/var/tmp", "ferry-bench-")) // /tmp is often small or in memory
	b.later(func() { _ = os.RemoveAll(b.dir) })
	b.sh("ferry-bundle keygen --out key")
	suite(b)
	return nil
}

func (b *bench) later(cleanUp func()) { b.cleanUps = append(b.cleanUps, cleanUp) }

func (b *bench) wants(name string) bool { return slices.Contains(b.wanted, name) }

// sh runs a bash script in dir, and returns its output. Ferry is on its PATH, and it has $PEERS and $CACHE.
func (b *bench) sh(format string, args ...any) string {
	script := fmt.Sprintf(format, args...)
	cmd := exec.CommandContext(b.ctx, "bash", "-euo", "pipefail", "-c", script)
	cmd.Dir = b.dir
	cmd.Env = append(append(os.Environ(), b.env...), "PATH="+b.root+"/bin:"+os.Getenv("PATH"), "PEERS="+b.root+"/bench/peers", "CACHE="+b.cache)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		output := stdout.String() + stderr.String()
		must(fmt.Errorf("%s: %w\n%s", script, err, output[max(0, len(output)-3000):]))
	}
	return strings.TrimSpace(stdout.String())
}

// timed is sh for the clock. Nothing that was written earlier is left for the script to wait for.
func (b *bench) timed(format string, args ...any) float64 {
	syscall.Sync()
	started := time.Now()
	b.sh(format, args...)
	return time.Since(started).Seconds()
}

func (b *bench) write(name, format string, args ...any) {
	path := filepath.Join(b.dir, name)
	must(os.MkdirAll(filepath.Dir(path), 0o755))
	must(os.WriteFile(path, fmt.Appendf(nil, format, args...), 0o644))
}

// kept returns a folder of the cache, which fill makes the first time.
func (b *bench) kept(name string, fill func(folder string)) string {
	folder := filepath.Join(b.cache, name)
	if _, err := os.Stat(folder + ".done"); err != nil {
		progress("  making %s, once", folder)
		b.sh("rm -rf %[1]q; mkdir %[1]q", folder)
		fill(folder)
		must(os.WriteFile(folder+".done", nil, 0o644))
	}
	return folder
}
