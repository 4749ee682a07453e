// Command bench runs Ferry beside its peers, for "make bench". It works from the top of the checkout.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A suite yields the results that it names. Those of one suite share their runs of Ferry.
type suite struct {
	names []string
	run   func(*bench)
	// byName keeps it out of a run that names nothing.
	byName bool
}

var suites = []suite{
	{names: []string{"verify-vs-openssl"}, run: (*bench).verify},
	{names: []string{"rebuild-vs-cp"}, run: (*bench).rebuild},
	{names: []string{"python-vs-pip", "python-vs-tuned-pip"}, run: (*bench).python},
	{names: []string{"build-vs-by-hand", "build-vs-uv-coursier"}, run: (*bench).coldBuild},
	{names: []string{"hosts-100-vs-10", "ssh-100-vs-10"}, run: (*bench).manyHosts},
	{names: []string{"install-vs-ansible", "install-vs-script", "install-vs-inflating", "noop-vs-ansible"}, run: (*bench).install},
	{names: []string{"relay-vs-one-copy"}, run: (*bench).relay},
	{names: []string{"start-up"}, run: (*bench).startUp},
	{names: []string{"breadth-bytes"}, run: (*bench).breadthOfBytes, byName: true},
	{names: []string{"breadth-maven"}, run: (*bench).breadthOfMaven, byName: true},
	{names: []string{"breadth-wheels"}, run: (*bench).breadthOfWheels, byName: true},
	{names: []string{"breadth-hosts"}, run: (*bench).breadthOfHosts, byName: true},
}

func main() {
	runs := flag.Int("runs", 3, "how often each contender runs")
	alone := flag.Bool("alone", false, "run no peer and no registry, and record nothing")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, max(1, *runs), *alone, flag.Args())
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, runs int, alone bool, asked []string) error {
	var names, wanted []string
	for _, s := range suites {
		if names = append(names, s.names...); len(asked) == 0 && !s.byName {
			wanted = append(wanted, s.names...)
		}
	}
	for _, prefix := range asked {
		matching := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasPrefix(name, prefix) })
		if wanted = append(wanted, matching...); len(matching) == 0 {
			return fmt.Errorf("name any of these, or the start of a name:\n  %s", strings.Join(names, "\n  "))
		}
	}
	var problems []error
	var results []result
	for _, s := range suites {
		b := &bench{ctx: ctx, runs: runs, alone: alone, wanted: wanted}
		if !slices.ContainsFunc(s.names, b.wants) || ctx.Err() != nil {
			continue
		}
		started := time.Now()
		progress("%s", strings.Join(s.names, ", "))
		if err := b.attempt(s.run); err != nil {
			progress("  failed: %v", err)
			problems = append(problems, fmt.Errorf("%s failed", s.names[0]))
		}
		progress("  took %s", time.Since(started).Round(time.Second))
		results = append(results, b.results...)
	}
	printResults(results)
	return errors.Join(append(problems, ctx.Err())...)
}

func progress(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }
