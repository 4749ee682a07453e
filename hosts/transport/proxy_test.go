package transport

import (
	"context"
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"
)

func runs(pid int) bool {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return false
	}
	stat, err := process.Stat()
	return err == nil && stat.State != "Z"
}

func TestWhichChildrenEndWithAProxyCommand(t *testing.T) {
	const child = `sh -c "echo \$\$; exec sleep 600 2>&-"`
	for name, c := range map[string]struct {
		wrapper           string
		interrupted, ends bool
	}{
		"a relay that hangs, after an interrupt":  {child + "; exit", true, true},
		"a background job, after an interrupt":    {child + " & wait", true, false},
		"a tunnel that other hosts may still use": {child + "; exit", false, false},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			conn, err := proxy(ctx, "sh -c '"+c.wrapper+"'")
			if err != nil {
				t.Fatal(err)
			}
			var pid int
			if _, err := fmt.Fscanln(conn, &pid); err != nil {
				t.Fatal(err)
			}
			if c.interrupted {
				interrupt()
			}
			_ = conn.Close()
			patience := 200 * time.Millisecond
			if c.ends {
				patience = 30 * time.Second
			}
			for deadline := time.Now().Add(patience); runs(pid) && time.Now().Before(deadline); {
				time.Sleep(10 * time.Millisecond)
			}
			ended := !runs(pid)
			if ended != c.ends {
				t.Errorf("ended: %t", ended)
			}
			if !ended {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		})
	}
}
