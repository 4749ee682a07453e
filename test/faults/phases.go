package faults

import (
	"os"
	"slices"
	"strings"
	"time"

	"ferry/hosts"
	"ferry/internal/node"
	"ferry/test/lab"
)

const prefix = node.Prefix(hosts.DefaultPrefix)

// Phase is a part of an apply, as one host's disk shows it.
type Phase int

// The phases, in order. Each but the first begins with a new name in the prefix.
const (
	Connecting Phase = iota
	Receiving
	Staged
	Activating
	Switched
	phases
)

func (p Phase) String() string {
	return [...]string{"connecting", "receiving", "staged", "activating", "switched"}[p]
}

// Timing says how long each phase of an undisturbed apply takes.
type Timing [phases]time.Duration

// marks has, for each phase, what changes when it begins.
func marks(host *lab.Host) (all [phases]string) {
	names := func(folder string) (list string) {
		entries, _ := os.ReadDir(host.Path(folder))
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), ".") {
				list += entry.Name() + "/"
			}
		}
		return list
	}
	all[Receiving], all[Staged], all[Activating] = names(prefix.Blobs()), names(prefix.Store()), names(prefix.Bundles())
	all[Switched], _ = os.Readlink(host.Path(prefix.Current()))
	return all
}

// awaitPhase returns once a host whose marks were before is in a phase or past it, or when ended is closed.
func awaitPhase(host *lab.Host, before [phases]string, phase Phase, ended <-chan struct{}) {
	for phase != Connecting {
		if now := marks(host); !slices.Equal(now[phase:], before[phase:]) {
			return
		}
		select {
		case <-ended:
			return
		case <-time.After(time.Millisecond):
		}
	}
}
