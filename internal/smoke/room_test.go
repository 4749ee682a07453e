package smoke

import (
	"errors"
	"fmt"
	"testing"

	"ferry/hosts"
	"ferry/internal/fleet"
	"ferry/internal/health"
	"ferry/internal/node"
)

func TestNoLiveWorkerIsExplained(t *testing.T) {
	for want, unreachable := range map[string]error{
		"no worker can run a task:\nnode02: no route to host":         errors.New("no route to host"),
		"no worker can run a task\n  fix: see 'ferry-install status'": nil,
	} {
		f := &fleet.Fleet{Members: []*fleet.Member{{Host: &hosts.Host{Name: "node02"}, Unreachable: unreachable}}}
		if got := fmt.Sprint(requireRoom(new(health.Scheduler), f, node.Executors{})); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
