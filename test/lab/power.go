package lab

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

const bootTimeout = 3 * time.Minute

// bootScript runs in a mount namespace of its own, so the overlay goes away with the host.
const bootScript = `
root=$1 machine=$2 name=$3 network=$4; shift 4
for cgroup; do echo $$ >"$cgroup/cgroup.procs"; done
mkdir -p work root
mount -t overlay overlay -o "lowerdir=$root,upperdir=$PWD/upper,workdir=$PWD/work" root
`

const systemdScript = `exec systemd-nspawn --boot --directory=root --machine="$machine" --hostname="$name" --register=no --keep-unit \
	--network-namespace-path="$network" --capability=CAP_NET_ADMIN --console=passive \
	--resolv-conf=off --timezone=off --link-journal=no
`

// Boot starts a host that is off, and returns when systemd has started all its units. Like a real
// machine, the host keeps its disk but not its firewall rules, /run or /tmp.
func (h *Host) Boot(ctx context.Context) error {
	if err := h.plugIn(ctx); err != nil {
		return err
	}
	cgroups, err := h.lab.makeCgroups(h.Name)
	if err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(h.dir(), "boot.log"))
	if err != nil {
		return err
	}
	defer log.Close()

	onOwnersDeath := "TERM"
	if h.lab.kept {
		onOwnersDeath = "clear"
	}
	script := bootScript + systemdScript
	if h.lab.options.Light {
		script = bootScript + lightScript
	}
	cmd := exec.Command("setpriv", append([]string{
		"--pdeathsig", onOwnersDeath, "unshare", "--mount", "sh", "-ec", script, "boot",
		h.lab.rootFS, fmt.Sprintf("ferry-lab-%s-%d", h.lab.name, h.number), h.Name, h.namespacePath(),
	}, cgroups...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = h.dir(), log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}

	started, off := make(chan error), make(chan struct{})
	h.off = off
	go func() {
		// The death signal is tied to the thread that starts the process.
		runtime.LockOSThread()
		started <- cmd.Start()
		_ = cmd.Wait()
		close(off)
	}()
	if err := <-started; err != nil {
		return err
	}
	if err := h.awaitSystemd(ctx, cmd.Process.Pid); err != nil {
		output, _ := os.ReadFile(log.Name())
		return fmt.Errorf("booting %s: %w\n%s", h.Name, err, output)
	}
	return nil
}

func (h *Host) awaitSystemd(ctx context.Context, nspawn int) error {
	ctx, cancel := context.WithTimeout(ctx, bootTimeout)
	defer cancel()
	for {
		select {
		case <-h.off:
			return os.ErrProcessDone
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
		children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", nspawn))
		_, _ = fmt.Sscan(string(children), &h.systemd)
		if h.lab.options.Light && h.sshdListens() {
			return nil
		}
		if name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", h.systemd)); string(name) != "systemd\n" {
			continue
		}
		output, _ := h.Root(ctx, "systemctl is-system-running --wait").Output()
		if state := strings.TrimSpace(string(output)); state == "running" || state == "degraded" {
			return nil
		}
	}
}

// Reboot shuts the host down in good order and boots it again.
func (h *Host) Reboot(ctx context.Context) error {
	if err := h.Shutdown(ctx); err != nil {
		return err
	}
	return h.Boot(ctx)
}

// Shutdown has systemd stop every unit and power the host off.
func (h *Host) Shutdown(ctx context.Context) error {
	const powerOff = syscall.Signal(38) // SIGRTMIN+4
	return h.signal(ctx, powerOff)
}

// Crash stops the host at once.
func (h *Host) Crash(ctx context.Context) error { return h.signal(ctx, syscall.SIGKILL) }

func (h *Host) signal(ctx context.Context, signal syscall.Signal) error {
	select {
	case <-h.off:
		return nil
	default:
	}
	if err := syscall.Kill(h.systemd, signal); err != nil {
		return err
	}
	select {
	case <-h.off:
		return ip(ctx, h.Namespace, "link set eth0 down")
	case <-ctx.Done():
		return ctx.Err()
	}
}
