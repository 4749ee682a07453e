package faults

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"ferry/test/harness"
	"ferry/test/lab"
)

// Rig is a lab in which faults can be injected.
type Rig struct {
	*lab.Lab
	disks []*disk
	// impatient is a home whose ssh_config gives up on a silent host in seconds.
	impatient string
}

// NewRig gives each host of a lab a disk of its own for the prefix, so nothing may be installed yet.
// The disks take room only as they are written, and last as long as the test.
func NewRig(t testing.TB, l *lab.Lab, diskSize int64) *Rig {
	t.Helper()
	r := &Rig{Lab: l, impatient: t.TempDir()}
	must(t, os.Mkdir(r.impatient+"/.ssh", 0o700))
	must(t, os.WriteFile(r.impatient+"/.ssh/config", []byte("ConnectTimeout 2\nServerAliveInterval 1\nServerAliveCountMax 2\n"), 0o600))
	for _, host := range l.Hosts {
		r.disks = append(r.disks, newDisk(t, host, diskSize))
	}
	return r
}

// running is an apply that has been started.
type running struct {
	output strings.Builder
	ended  chan struct{}
}

func start(t testing.TB, apply *exec.Cmd) *running {
	t.Helper()
	run := &running{ended: make(chan struct{})}
	apply.Stdout, apply.Stderr = &run.output, &run.output
	must(t, apply.Start())
	go func() {
		_ = apply.Wait()
		close(run.ended)
	}()
	return run
}

func (run *running) goesOn() bool {
	select {
	case <-run.ended:
		return false
	default:
		return true
	}
}

// Rehearse runs an apply undisturbed, and times its phases on the first host.
func (r *Rig) Rehearse(t testing.TB, apply *exec.Cmd) (timing Timing) {
	t.Helper()
	before, began := marks(r.Hosts[0]), time.Now()
	run := start(t, apply)
	for phase := range phases {
		if phase == Switched {
			<-run.ended
		} else {
			awaitPhase(r.Hosts[0], before, phase+1, run.ended)
		}
		timing[phase], began = time.Since(began), time.Now()
	}
	if !apply.ProcessState.Success() {
		t.Fatalf("with no fault, %s: %s\n%s", apply, apply.ProcessState, &run.output)
	}
	return timing
}

// Outcome is how an apply took a fault.
type Outcome struct {
	// Landed says that the fault struck while the apply was running.
	Landed bool
	// Code is the exit code, or -1 after a signal.
	Code   int
	Output string

	// arrived is, for each host, how much of each blob it has been sent and may not be sent again.
	arrived []blobs
}

// Inject runs an apply and strikes it. It returns when the fault is over: all hosts are up, and no helper is left.
func (r *Rig) Inject(t testing.TB, apply *exec.Cmd, fault Fault, timing Timing) (outcome Outcome) {
	t.Helper()
	if fault.Kind == CutLink || fault.Kind == Reboot {
		apply.Env = append(apply.Environ(), "HOME="+r.impatient)
	}
	host := r.Hosts[fault.Host]
	before := marks(host)
	run := start(t, apply)
	awaitPhase(host, before, fault.Phase, run.ended)
	select {
	case <-run.ended:
	case <-time.After(time.Duration(fault.Fraction * float64(timing[fault.Phase]))):
	}
	for _, host := range r.Hosts {
		outcome.arrived = append(outcome.arrived, heldBlobs(host))
	}
	heal := func() {}
	if outcome.Landed = run.goesOn(); outcome.Landed {
		switch fault.Kind {
		case KillInstaller:
			_ = apply.Process.Kill()
			<-run.ended
			outcome.Landed = !apply.ProcessState.Exited()
		case KillHelper:
			outcome.Landed = signalHelpers(host, syscall.SIGKILL)
		case CutLink:
			heal = Cut(t, host.Node)
			outcome.Landed = run.goesOn()
		case Reboot:
			heal, outcome.arrived[fault.Host] = r.disks[fault.Host].cutPower(t), blobs{}
		case FullDisk:
			heal = r.disks[fault.Host].fill(t)
			outcome.Landed = run.goesOn()
		}
	}
	await(t, 15*time.Minute, "the apply to end after "+fault.String(), func() bool { return !run.goesOn() })
	heal()
	for i, host := range r.Hosts {
		await(t, 3*time.Minute, "the helper on "+host.Name+" to end", func() bool { return !signalHelpers(host, 0) })
		outcome.arrived[i].add(heldBlobs(host))
	}
	outcome.Code, outcome.Output = apply.ProcessState.ExitCode(), run.output.String()
	return outcome
}

// Cut takes a machine off the network without a word to its peers, until mend is called.
func Cut(t testing.TB, machine *lab.Node) (mend func()) {
	t.Helper()
	set := func(state string) {
		harness.Run(t, exec.Command("ip", "-netns", machine.Namespace, "link", "set", "eth0", state)).OK()
	}
	set("down")
	return func() { set("up") }
}

// signalHelpers reports whether a host had any. It sees only that host's processes.
func signalHelpers(host *lab.Host, signal syscall.Signal) (found bool) {
	commands, _ := filepath.Glob(host.Path("/proc/[0-9]*/cmdline"))
	for _, path := range commands {
		if command, _ := os.ReadFile(path); !strings.HasSuffix(string(command), "\x00helper\x00") {
			continue
		}
		// The number in the path is the host's own, and names another process here.
		if process, err := os.Open(filepath.Dir(path)); err == nil {
			found = unix.PidfdSendSignal(int(process.Fd()), signal, nil, 0) == nil || found
			_ = process.Close()
		}
	}
	return found
}

func await(t testing.TB, patience time.Duration, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited %s for %s", patience, what)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
