package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"
)

// result is an entry of dist/bench.json: the median of the runs of Over, divided by that of Under.
type result struct {
	Name    string  `json:"name"`
	Ratio   float64 `json:"ratio"`
	Over    string  `json:"over"`
	Under   string  `json:"under"`
	Seconds times   `json:"seconds"`
}

var (
	atLeast = map[string]float64{
		"install-vs-ansible": 4, "install-vs-script": 3, "noop-vs-ansible": 15, "python-vs-pip": 2, "build-vs-by-hand": 3, "verify-vs-openssl": 1.7,
	}
	atMost = map[string]float64{"relay-vs-one-copy": 1.5, "hosts-100-vs-10": 10, "rebuild-vs-cp": 2}
)

func (b *bench) record(r result) {
	b.results = append(b.results, r)
	save(b, "bench.json", r, func(old result) bool { return old.Name == r.Name })
}

// save puts an entry into a list in dist, in place of an earlier run's.
func save[T any](b *bench, file string, entry T, same func(T) bool) {
	if b.alone {
		return
	}
	path := filepath.Join(b.root, "dist", file)
	var entries []T
	if text, err := os.ReadFile(path); err == nil {
		must(json.Unmarshal(text, &entries))
	}
	must(os.MkdirAll(filepath.Dir(path), 0o755))
	must(os.WriteFile(path, append(get(json.MarshalIndent(append(slices.DeleteFunc(entries, same), entry), "", "  ")), '\n'), 0o644))
}

func printResults(results []result) {
	if len(results) == 0 {
		return
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nNAME\tRATIO\tTARGET\tOF\tOVER")
	for _, r := range results {
		target := ""
		if least, has := atLeast[r.Name]; has {
			target = verdict(fmt.Sprint(least, " or more"), r.Ratio >= least)
		} else if most, has := atMost[r.Name]; has {
			target = verdict(fmt.Sprint(most, " or less"), r.Ratio <= most)
		}
		fmt.Fprintf(table, "%s\t%.2f\t%s\t%s %.2f s\t%s %.2f s\n", r.Name, r.Ratio, target, r.Over, median(r.Seconds[r.Over]), r.Under, median(r.Seconds[r.Under]))
	}
	_ = table.Flush()
}

func verdict(target string, met bool) string {
	if met {
		return target
	}
	return target + ": MISSED"
}
