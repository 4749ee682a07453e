package machine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"ferry/internal/node"
)

var errNoEntry = errors.New("there is no such account or group")

// lookup asks the host's own name service, which may be LDAP, for the fields of an entry.
func lookup(ctx context.Context, database, key string) ([]string, error) {
	const notFound = 2
	line, err := system(ctx, "getent", database, key)
	if failure, ok := errors.AsType[*exec.ExitError](err); ok && failure.ExitCode() == notFound {
		return nil, fmt.Errorf("%s: %w", key, errNoEntry)
	}
	if fields := strings.Split(line, ":"); err != nil || len(fields) >= 4 {
		return fields, err
	}
	return nil, fmt.Errorf("getent %s %s printed %q", database, key, line)
}

// lookupName is lookup for a name, which for an account may be numeric. getent would read that as a uid, and id tries it as a name first.
func lookupName(ctx context.Context, database, name string) ([]string, error) {
	if database != "passwd" || !node.IsNumericName(name) {
		return lookup(ctx, database, name)
	}
	if uid, err := system(ctx, "id", "-u", "--", name); err == nil {
		if fields, err := lookup(ctx, database, uid); err != nil || fields[0] == name {
			return fields, err
		}
	}
	return nil, fmt.Errorf("%s: %w", name, errNoEntry)
}

func groupID(ctx context.Context, group string) (int, error) {
	fields, err := lookup(ctx, "group", group)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(fields[2])
}

// credential identifies an account, with a further group unless that is "". It is nil for "", the helper's own identity.
func credential(ctx context.Context, account, group string) (*syscall.Credential, error) {
	if account == "" {
		return nil, nil
	}
	fields, err := lookupName(ctx, "passwd", account)
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.ParseUint(fields[2], 10, 32)
	gid, gidErr := strconv.ParseUint(fields[3], 10, 32)
	identity := &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	if group != "" {
		var further int
		further, err = groupID(ctx, group)
		identity.Groups = []uint32{uint32(further)}
	}
	return identity, errors.Join(uidErr, gidErr, err)
}

// asOwnerOf does file work with the rights of a folder's owner, so that a link
// planted there by a job cannot make root read or write something else.
func asOwnerOf(folder string, work func() error) error {
	var owner unix.Stat_t
	if err := unix.Stat(folder, &owner); err != nil {
		return &os.PathError{Op: "stat", Path: folder, Err: err}
	}
	if os.Geteuid() != 0 || owner.Uid == 0 {
		return work()
	}
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so the changed thread ends with this goroutine
		err := errors.Join(unix.Setgroups(nil), unix.Setfsgid(int(owner.Gid)), unix.Setfsuid(int(owner.Uid)))
		if err == nil {
			err = work()
		}
		done <- err
	}()
	return <-done
}
