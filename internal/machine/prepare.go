package machine

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"ferry/internal/fault"
	"ferry/internal/node"
)

// Lock keeps other admins from changing this host until the helper ends, however it ends.
func (m *Machine) Lock(_ context.Context, holder string) error {
	if err := m.claimPrefix(); err != nil {
		return err
	}
	if err := os.MkdirAll(m.Prefix.Run(), 0o755); err != nil {
		return err
	}
	path := m.lockPath()
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		_ = file.Close()
		return fault.Failed("the cluster is being changed by %s", readStart(path)).Fix("wait until that command ends, then run this one again")
	}
	m.lock = file
	_, err = file.WriteString(holder)
	return errors.Join(err, file.Truncate(int64(len(holder))))
}

func (m *Machine) lockPath() string { return m.Prefix.Run() + "/lock" }

// Preparation lists what must exist before software arrives.
type Preparation struct {
	Accounts node.Accounts
	Folders  []node.Folder
	// Join and Leave name users, for the users' group.
	Join, Leave []string
}

// Prepare creates the accounts and folders that are missing.
func (m *Machine) Prepare(ctx context.Context, request Preparation) error {
	if err := createAccounts(ctx, request.Accounts); err != nil {
		return err
	}
	if err := admitUsers(ctx, request.Accounts.UsersGroup, request.Join, request.Leave); err != nil {
		return err
	}
	for _, folder := range request.Folders {
		if err := createFolder(ctx, folder); err != nil {
			return err
		}
	}
	return nil
}

// createFolder sets owner and mode before the folder has its name, so an interruption leaves none half made.
func createFolder(ctx context.Context, folder node.Folder) error {
	if _, err := os.Lstat(folder.Path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	owner, err := credential(ctx, folder.Owner, "")
	if err != nil {
		return err
	}
	staging := filepath.Join(filepath.Dir(folder.Path), ".ferry."+filepath.Base(folder.Path))
	if err := errors.Join(os.MkdirAll(filepath.Dir(staging), 0o755), os.MkdirAll(staging, 0o700), os.Chmod(staging, folder.Mode)); err != nil {
		return err
	}
	if owner != nil {
		if err := os.Lchown(staging, int(owner.Uid), int(owner.Gid)); err != nil {
			return err
		}
	}
	return os.Rename(staging, folder.Path)
}
