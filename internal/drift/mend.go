package drift

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// Keep copies the files and links whose content mending would discard to their own paths under folder, and
// returns the copies. Only this account can read them, and none can be run.
func Keep(findings []Finding, folder string) (copies []string, err error) {
	for _, finding := range findings {
		if finding.AccessOnly {
			continue
		}
		have, err := finding.installed()
		if err != nil {
			return copies, err
		}
		if have == nil || !have.isLink() && !have.Mode().IsRegular() {
			continue
		}
		to := filepath.Join(folder, finding.Path)
		if err := inFolder(filepath.Dir(to), 0o700, func(root *os.Root) error {
			return have.copyTo(root, filepath.Base(to), func(file *os.File) error { return file.Chmod(have.Mode() & 0o600) })
		}); errors.Is(err, unix.EIO) {
			continue // a bad sector is what the repair is for
		} else if err != nil {
			return copies, err
		}
		copies = append(copies, to)
	}
	return copies, nil
}

func (f Finding) installed() (*entry, error) { return readEntry(f.Path, f.Kind != Missing) }

// Mend makes what Compare found as its reference is. A file is replaced by a rename, so a process
// that has it open keeps the old one, and any other sees all of the old or all of the new.
func Mend(findings []Finding) error {
	// Removals come first, while the folders that they were found in are still in place.
	for _, finding := range slices.Backward(findings) {
		if finding.Kind == Added {
			if err := finding.inBase((*os.Root).RemoveAll); err != nil {
				return err
			}
		}
	}
	for _, finding := range findings {
		var err error
		if finding.exposed != nil {
			err = finding.close()
		} else if finding.Kind != Added {
			err = finding.inBase(finding.restore)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f Finding) inBase(work func(root *os.Root, name string) error) error {
	return inFolder(f.base, 0o755, func(root *os.Root) error { return work(root, f.Path[len(f.base)+1:]) })
}

func inFolder(path string, mode fs.FileMode, work func(*os.Root) error) error {
	if err := os.MkdirAll(path, mode); err != nil {
		return err
	}
	root, err := os.OpenRoot(path)
	if err != nil {
		return err
	}
	defer root.Close()
	return work(root)
}

func (f Finding) restore(root *os.Root, name string) error {
	want, err := readEntry(f.reference, true)
	if want == nil {
		return errors.Join(err, &fs.PathError{Op: "mend from", Path: f.reference, Err: fs.ErrNotExist})
	}
	if have, err := root.Lstat(name); err == nil && have.IsDir() != want.IsDir() {
		if err := root.RemoveAll(name); err != nil {
			return err
		}
	}
	if !want.IsDir() {
		return want.copyTo(root, name, want.giveAccess)
	}
	if err := root.MkdirAll(name, 0o700); err != nil {
		return err
	}
	folder, err := root.Open(name)
	if err != nil {
		return err
	}
	return errors.Join(want.giveAccess(folder), folder.Close())
}

func (e *entry) giveAccess(file *os.File) error {
	for _, name := range grants {
		if !slices.Contains(e.grants, name) {
			_ = unix.Fremovexattr(int(file.Fd()), name) // it seldom has one
		}
	}
	return errors.Join(file.Chown(e.uid, e.gid), file.Chmod(e.Mode()))
}

// copyTo writes a file or link beside its destination, where it gets that folder's SELinux label, and renames it.
func (e *entry) copyTo(root *os.Root, name string, setAccess func(*os.File) error) (err error) {
	spare := filepath.Join(filepath.Dir(name), ".ferry-"+rand.Text())
	defer func() {
		if err == nil {
			err = root.Rename(spare, name)
		}
		if err != nil {
			_ = root.Remove(spare)
		}
	}()
	if e.isLink() {
		return root.Symlink(e.target, spare)
	}
	from, err := openRegular(e.path)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := root.OpenFile(spare, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, setAccess(to), root.Chtimes(spare, e.ModTime(), e.ModTime()), to.Sync(), to.Close())
}
