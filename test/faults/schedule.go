// Package faults breaks an apply in the lab at seeded moments, and measures from outside what that costs.
package faults

import (
	"fmt"
	"iter"
	"math/rand/v2"
)

// Kind is what goes wrong.
type Kind string

// The kinds of fault.
const (
	KillInstaller Kind = "kill -9 of the installer"
	KillHelper    Kind = "kill -9 of the helper"
	// CutLink lasts until the apply has ended.
	CutLink Kind = "cut link"
	// Reboot is a power cut, in which the prefix loses whatever was not synced.
	Reboot Kind = "reboot"
	// FullDisk lasts until the apply has ended.
	FullDisk Kind = "full disk"
)

// Kinds lists them all.
var Kinds = []Kind{KillInstaller, KillHelper, CutLink, Reboot, FullDisk}

// Fault is one thing that goes wrong, and when.
type Fault struct {
	Kind Kind
	// Host indexes the lab's hosts. The fault strikes there, once that host is Fraction of the way through Phase.
	Host     int
	Phase    Phase
	Fraction float64
}

func (f Fault) String() string {
	return fmt.Sprintf("%s at host %d, %.0f%% into %s", f.Kind, f.Host, 100*f.Fraction, f.Phase)
}

// Schedule is an endless series that depends only on its arguments. Each five faults in a row have every kind
// and every phase, so that a phase of milliseconds is hit as often as one of minutes, and each 25 have every pair.
func Schedule(seed uint64, hosts int) iter.Seq[Fault] {
	return func(yield func(Fault) bool) {
		random := rand.New(rand.NewPCG(seed, 0))
		for {
			order := random.Perm(int(phases))
			for shift := range order {
				for _, kind := range random.Perm(len(Kinds)) {
					if !yield(Fault{Kinds[kind], random.IntN(hosts), Phase(order[(kind+shift)%len(order)]), random.Float64()}) {
						return
					}
				}
			}
		}
	}
}
