package drift

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

const othersWrite = 0o022

// Exposed finds the folders in which another account could swap one tree or file for another.
// A site may have made them, or made them links to another disk, so no more is asked of them.
func Exposed(folders ...string) (findings []Finding, err error) {
	for _, folder := range folders {
		info, err := os.Stat(folder)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		if owner := int(info.Sys().(*syscall.Stat_t).Uid); owner != os.Geteuid() || info.Mode()&othersWrite != 0 {
			detail := fmt.Sprintf("others can write to it: owner %d, mode %04o", owner, info.Mode().Perm())
			findings = append(findings, Finding{Path: folder, Kind: Changed, Detail: detail, AccessOnly: true, exposed: info})
		}
	}
	return findings, nil
}

func (f Finding) close() error {
	return errors.Join(os.Chown(f.Path, os.Geteuid(), -1), os.Chmod(f.Path, f.exposed.Mode()&^othersWrite))
}
