package drift

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// grants are the extended attributes that give rights which the mode does not show.
var grants = []string{"security.capability", "system.posix_acl_access", "system.posix_acl_default"}

// entry is what a path holds. A nil entry is an absent one.
type entry struct {
	fs.FileInfo
	path, target string
	uid, gid     int
	// permissions include the setuid, setgid and sticky bits.
	permissions uint32
	grants      []string
}

func readEntry(path string, mayExist bool) (*entry, error) {
	if !mayExist {
		return nil, nil
	}
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	stat := info.Sys().(*syscall.Stat_t)
	e := &entry{FileInfo: info, path: path, uid: int(stat.Uid), gid: int(stat.Gid), permissions: stat.Mode & 0o7777}
	if e.isLink() {
		e.target, err = os.Readlink(path)
		return e, err
	}
	for _, name := range grants {
		if size, _ := unix.Lgetxattr(path, name, nil); size > 0 {
			e.grants = append(e.grants, name)
		}
	}
	return e, nil
}

func (e *entry) isFolder() bool { return e != nil && e.IsDir() }

func (e *entry) isLink() bool { return e.Mode().Type() == fs.ModeSymlink }

func (e *entry) kind() string {
	return cmp.Or(map[fs.FileMode]string{0: "a file", fs.ModeDir: "a folder", fs.ModeSymlink: "a link to " + e.target}[e.Mode().Type()], "a special file")
}

func (e *entry) children() ([]string, error) {
	if !e.isFolder() {
		return nil, nil
	}
	folder, err := os.OpenFile(e.path, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Readdirnames(0)
}

func (e *entry) contentAgainst(want *entry) ([]string, error) {
	switch {
	case e.kind() != want.kind():
		return []string{e.kind() + ", not " + want.kind()}, nil
	case !e.Mode().IsRegular():
		return nil, nil
	case e.Size() != want.Size():
		return []string{contentDiffers}, nil
	}
	wanted, err := Digest(want.path)
	if err != nil {
		return nil, err
	}
	return contentAgainst(e.path, wanted), nil
}

const contentDiffers = "content"

// contentAgainst counts a file that cannot be read as changed, since a bad sector is drift too.
func contentAgainst(path, wanted string) []string {
	if digest, err := Digest(path); err != nil {
		return []string{err.Error()}
	} else if digest != wanted {
		return []string{contentDiffers}
	}
	return nil
}

func (e *entry) accessAgainst(want *entry) (details []string) {
	if e.Mode().Type() != want.Mode().Type() {
		return nil
	}
	if e.permissions != want.permissions {
		details = append(details, modeDiffers(e.permissions, want.permissions))
	}
	if e.uid != want.uid || e.gid != want.gid {
		details = append(details, fmt.Sprintf("owner %d:%d, not %d:%d", e.uid, e.gid, want.uid, want.gid))
	}
	for _, name := range e.grants {
		if !slices.Contains(want.grants, name) {
			details = append(details, "has "+name)
		}
	}
	return details
}

func modeDiffers(have, want uint32) string { return fmt.Sprintf("mode %04o, not %04o", have, want) }
