package faults

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"ferry/test/harness"
	"ferry/test/lab"
)

// blobs maps digests to how many bytes of each a host holds.
type blobs map[string]int64

func heldBlobs(host *lab.Host) blobs {
	held := blobs{}
	entries, _ := os.ReadDir(host.Path(prefix.Blobs()))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			digest, _, _ := strings.Cut(entry.Name(), ".")
			held[digest] = info.Size()
		}
	}
	return held
}

func (b blobs) add(more blobs) {
	for digest, size := range more {
		b[digest] = max(b[digest], size)
	}
}

// received reads the kernel's count of the bytes that reached a host, from the admin or from a peer.
func received(t testing.TB, host *lab.Host) int64 {
	t.Helper()
	table, err := os.ReadFile(host.Path("/proc/1/net/dev"))
	must(t, err)
	_, counters, _ := strings.Cut(string(table), "eth0:")
	count, err := strconv.ParseInt(strings.Fields(counters)[0], 10, 64)
	must(t, err)
	return count
}

// retransmitted is the most bytes that the lab's kernels have sent again by themselves, for packets that seemed lost.
func (r *Rig) retransmitted(t testing.TB) (bytes int64) {
	t.Helper()
	const frame = 1514
	machines := []*lab.Node{r.Admin}
	for _, host := range r.Hosts {
		machines = append(machines, host.Node)
	}
	for _, machine := range machines {
		table := harness.Run(t, machine.Command(t.Context(), "grep", "^Tcp:", "/proc/net/snmp")).OK().Stdout
		names, values, _ := strings.Cut(table, "\n")
		segments, err := strconv.ParseInt(strings.Fields(values)[slices.Index(strings.Fields(names), "RetransSegs")], 10, 64)
		must(t, err)
		bytes += segments * frame
	}
	return bytes
}

// Finish runs the apply that follows a fault. It must succeed, and each host may receive only what it had
// yet to get, the installer if it keeps none, 1% for packet headers, TCP's own repeats, and chatter bytes for all the rest.
func (r *Rig) Finish(t testing.TB, apply *exec.Cmd, after Outcome, chatter int64) error {
	t.Helper()
	installer, err := os.Stat(harness.Binary(t, "ferry-install"))
	must(t, err)
	before, due := make([]int64, len(r.Hosts)), make([]int64, len(r.Hosts))
	for i, host := range r.Hosts {
		if _, err := os.Stat(host.Path(prefix.Installer())); err != nil {
			due[i] = installer.Size()
		}
		before[i] = received(t, host)
	}
	earlierRepeats := r.retransmitted(t)
	if result := harness.Run(t, apply); result.Code != 0 {
		return fmt.Errorf("the next apply failed: %s", result)
	}
	chatter += r.retransmitted(t) - earlierRepeats
	var problems []error
	for i, host := range r.Hosts {
		for digest, size := range heldBlobs(host) {
			due[i] += max(0, size-after.arrived[i][digest])
		}
		if got := received(t, host) - before[i]; got > due[i]+due[i]/100+chatter {
			problems = append(problems, fmt.Errorf("%s received %d bytes, but lacked only %d", host.Name, got, due[i]))
		}
	}
	return errors.Join(problems...)
}
