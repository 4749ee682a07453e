package machine

import (
	"fmt"
	"strings"

	"github.com/prometheus/procfs"
)

func alive(pid int) bool {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return false
	}
	status, err := process.Stat()
	// A process whose first thread has ended shows as a zombie while the others still hold its ports.
	return err == nil && (status.State != "Z" || status.NumThreads > 1)
}

func treeOf(pid int) string {
	environment, _ := readText(fmt.Sprintf("/proc/%d/environ", pid))
	for variable := range strings.SplitSeq(environment, "\x00") {
		if tree, found := strings.CutPrefix(variable, treeVariable); found {
			return tree
		}
	}
	return ""
}

// processID tells a process from a later one with its number.
func processID(pid int) string {
	var started uint64
	if process, err := procfs.NewProc(pid); err == nil {
		status, _ := process.Stat()
		started = status.Starttime
	}
	return fmt.Sprint(pid, " ", started)
}
