package machine

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"ferry/internal/hostlibs"
	"ferry/internal/node"
)

// Facts describes this host and changes nothing.
func (m *Machine) Facts(ctx context.Context, questions node.Questions) (*node.Facts, error) {
	facts := &node.Facts{Cores: runtime.NumCPU(), Systemd: hasSystemd()}
	var (
		name   unix.Utsname
		memory unix.Sysinfo_t
		files  unix.Rlimit
	)
	if err := errors.Join(unix.Uname(&name), unix.Sysinfo(&memory), unix.Getrlimit(unix.RLIMIT_NOFILE, &files)); err != nil {
		return nil, err
	}
	facts.Hostname, facts.Arch = unix.ByteSliceToString(name.Nodename[:]), unix.ByteSliceToString(name.Machine[:])
	facts.Memory, facts.Swap = int64(memory.Totalram)*int64(memory.Unit), int64(memory.Totalswap)*int64(memory.Unit)
	facts.OpenFiles = files.Max
	swappiness, _ := readText("/proc/sys/vm/swappiness")
	facts.Swappiness, _ = strconv.Atoi(strings.TrimSpace(swappiness))
	if version, err := system(ctx, "getconf", "GNU_LIBC_VERSION"); err == nil {
		facts.Glibc = strings.TrimPrefix(version, "glibc ")
	}
	if account, err := lookup(ctx, "passwd", strconv.Itoa(os.Geteuid())); err == nil {
		facts.User = account[0]
	}
	if questions.Python != "" {
		if python, err := exec.LookPath("python" + questions.Python); err == nil {
			facts.Python = filepath.Clean(python)
		}
	}
	facts.Taken = m.takenCommands()
	facts.MissingLibraries = hostlibs.Missing(questions.Libraries)

	var err error
	if facts.Installed, err = m.Installed(ctx); err != nil {
		return nil, err
	}
	facts.ForeignPaths = m.listForeignPaths(ctx, questions.Directories)
	if facts.State != nil {
		questions.Folders = slices.Concat(questions.Folders, facts.State.Storage)
		if folder := facts.State.CatalogDir; folder != "" {
			questions.Folders = append(questions.Folders, folder)
		}
	}
	if facts.Folders, err = describeFolders(questions.Folders); err != nil {
		return nil, err
	}
	return facts, errors.Join(describeNetwork(ctx, questions, facts), describeAccounts(ctx, questions, facts))
}
