package jobs

import (
	"slices"
	"strings"
)

// Data is what a job read, or wrote.
type Data struct {
	// Tables are named as db.table.
	Tables []string `json:"tables"`
	// Paths in the cluster's HDFS start with a slash, and others with their scheme.
	Paths []string `json:"paths"`
	// Truncated says that there were more than the lists can hold.
	Truncated bool `json:"truncated,omitempty"`
}

const (
	// maxNames bounds each list of a job.
	maxNames = 1000
	// maxSiblings is how many files of one folder are named before the folder stands for them.
	maxSiblings = 10
)

// Names lists the tables and then the paths.
func (d Data) Names() []string {
	names := slices.Concat(d.Tables, d.Paths)
	if d.Truncated {
		names = append(names, "(and more)")
	}
	return names
}

// with returns the union, less each path that lies inside another.
func (d Data) with(other Data) Data {
	union := func(a, b []string) []string {
		all := append(append([]string{}, a...), b...)
		slices.Sort(all)
		return slices.Compact(all)
	}
	tables, paths := union(d.Tables, other.Tables), union(d.Paths, other.Paths)
	outermost := slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		for end := strings.LastIndex(name, "/"); end > 0; end = strings.LastIndex(name[:end], "/") {
			if _, found := slices.BinarySearch(paths, name[:end]); found {
				return true
			}
		}
		return false
	})
	return Data{
		tables[:min(len(tables), maxNames)], outermost[:min(len(outermost), maxNames)],
		d.Truncated || other.Truncated || max(len(tables), len(outermost)) > maxNames,
	}
}
