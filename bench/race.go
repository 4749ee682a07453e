package main

import (
	"slices"
	"strings"
)

// times holds the seconds of each run, by what was timed.
type times map[string][]float64

// A contender does the job once and notes how long that took. Ferry's have names that start with "ferry".
type contender struct {
	name string
	// result, if set, is the only one that needs this contender.
	result string
	run    func(note func(label string, seconds float64))
}

// timing is a contender with one figure.
func timing(name, result string, run func() float64) contender {
	return contender{name, result, func(note func(string, float64)) { note(name, run()) }}
}

// race runs the contenders in turn, each round in the opposite order to the last.
func (b *bench) race(rounds int, contenders ...contender) times {
	contenders = slices.DeleteFunc(contenders, func(c contender) bool {
		return c.result != "" && !b.wants(c.result) || b.alone && !strings.HasPrefix(c.name, "ferry")
	})
	all := times{}
	for range rounds {
		for _, c := range contenders {
			c.run(func(label string, seconds float64) {
				progress("  %-24s %7.2f s", label, seconds)
				all[label] = append(all[label], seconds)
			})
		}
		slices.Reverse(contenders)
	}
	return all
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// compare records the median of one label over that of another, if both ran.
func (b *bench) compare(name string, all times, over, under string) {
	if b.wants(name) && len(all[over]) > 0 && len(all[under]) > 0 {
		b.record(result{
			Name: name, Ratio: median(all[over]) / median(all[under]),
			Over: over, Under: under, Seconds: times{over: all[over], under: all[under]},
		})
	}
}
