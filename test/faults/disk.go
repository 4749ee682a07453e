package faults

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"ferry/test/harness"
	"ferry/test/lab"
)

// disk is a host's own ext4 file system for the prefix. Unlike the lab's shared one, it can fill up and lose power.
type disk struct {
	host   *lab.Host
	device *os.File
	number uint64
}

func newDisk(t testing.TB, host *lab.Host, size int64) *disk {
	t.Helper()
	image := filepath.Join(t.TempDir(), "disk")
	must(t, errors.Join(os.WriteFile(image, nil, 0o600), os.Truncate(image, size)))
	harness.Run(t, exec.Command(harness.NeedTool(t, "mkfs.ext4"), "-q", "-m", "0", "-E", "lazy_journal_init=1", image)).OK()
	path := strings.TrimSpace(harness.Run(t, exec.Command(harness.NeedTool(t, "losetup"), "--find", "--show", image)).OK().Stdout)
	device, err := os.Open(path)
	must(t, err)
	t.Cleanup(func() { _ = device.Close() })
	// A device that is open is only marked, and goes when its last user does, however the test ends.
	harness.Run(t, exec.Command("losetup", "--detach", path)).OK()
	var stat unix.Stat_t
	must(t, unix.Fstat(int(device.Fd()), &stat))
	d := &disk{host, device, stat.Rdev}
	d.mount(t)
	return d
}

func (d *disk) mount(t testing.TB) {
	t.Helper()
	harness.Run(t, d.host.Root(t.Context(), fmt.Sprintf("set -e; mknod /dev/prefix b %d %d; mkdir -p %[3]s; mount -o noinit_itable /dev/prefix %[3]s; rm -rf %[3]s/lost+found",
		unix.Major(d.number), unix.Minor(d.number), prefix))).OK()
}

// open returns the prefix, having made sure that it is on this disk and no other.
func (d *disk) open(t testing.TB) *os.File {
	t.Helper()
	top, err := os.Open(d.host.Path(string(prefix)))
	must(t, err)
	var stat unix.Stat_t
	if must(t, unix.Fstat(int(top.Fd()), &stat)); stat.Dev != d.number {
		t.Fatalf("%s on %s is not on the test's disk", prefix, d.host.Name)
	}
	return top
}

// fill takes all free blocks, until the returned function gives them back.
func (d *disk) fill(t testing.TB) (free func()) {
	t.Helper()
	top := d.open(t)
	defer top.Close()
	filler, err := unix.Openat(int(top.Fd()), ".", unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, 0o600)
	must(t, err)
	var volume unix.Statfs_t
	must(t, unix.Fstatfs(filler, &volume))
	// ext4 keeps what it could allocate before it ran out.
	if err := unix.Fallocate(filler, 0, 0, int64(volume.Blocks)*volume.Bsize); !errors.Is(err, unix.ENOSPC) {
		t.Fatalf("filling the disk of %s: %v", d.host.Name, err)
	}
	return func() { must(t, unix.Close(filler)) }
}

// From ext4's source: stop the file system, and write neither data nor journal.
const (
	ioctlShutdown = 0x8004587d
	noLogFlush    = 2
)

// cutPower stops the host and drops all that it has not synced. The returned function boots it.
func (d *disk) cutPower(t testing.TB) (boot func()) {
	t.Helper()
	top := d.open(t)
	must(t, errors.Join(d.host.Crash(t.Context()), unix.IoctlSetPointerInt(int(top.Fd()), ioctlShutdown, noLogFlush), top.Close()))
	return func() {
		await(t, time.Minute, "the old mount to go", func() bool {
			device, err := os.OpenFile(d.device.Name(), os.O_RDONLY|os.O_EXCL, 0)
			return err == nil && device.Close() == nil
		})
		must(t, d.host.Boot(t.Context()))
		d.mount(t)
	}
}
