package unpack

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"
	"syscall"

	"ferry/internal/content"
	"ferry/internal/outfile"
)

const (
	modePlain      fs.FileMode = 0o644
	modeExecutable fs.FileMode = 0o755
)

// errNotLinkable says that a hard link's target is not on disk as this artifact's own file.
var errNotLinkable = errors.New("no file to link to")

var fileBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, bufferSize) }}

// writer makes one artifact's files. The names that it takes have passed cleanName.
type writer struct {
	cursor cursor
	owner  *owner
	buffer *bufio.Writer
}

func newWriter(root *os.Root, a *content.Artifact, budget *budget) *writer {
	return &writer{
		cursor: cursor{open: []openFolder{{root: root, claims: claimsOf(root)}}, folders: &budget.folders},
		owner:  &owner{rank: a.File + "\x00" + a.SHA256},
		buffer: fileBuffers.Get().(*bufio.Writer),
	}
}

func (w *writer) close() {
	w.cursor.closeFrom(1)
	fileBuffers.Put(w.buffer)
}

func (w *writer) folder(name string) error {
	_, err := w.cursor.enter(name)
	return about(name, err)
}

func (w *writer) member(name string, m member) error {
	return w.file(name, m.attributes, copying(m.body))
}

func copying(body io.Reader) func(io.Writer) error {
	return func(to io.Writer) error {
		_, err := io.Copy(to, body)
		return err
	}
}

// file makes a file of what fill writes. If the file loses its path meanwhile, the rest goes to
// the unlinked inode, so the winner is never mixed with it.
func (w *writer) file(name string, attributes attributes, fill func(io.Writer) error) error {
	mode := modePlain
	if attributes.executable {
		mode = modeExecutable
	}
	var file *os.File
	err := w.claim(name, claim{owner: w.owner}, func(folder *os.Root, base string) (err error) {
		// O_NONBLOCK means nothing for a regular file, and spares the four calls with which os tries it out.
		file, err = folder.OpenFile(base, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, mode)
		return err
	})
	if err != nil {
		return err
	}
	if file == nil {
		return about(name, fill(io.Discard))
	}
	w.buffer.Reset(struct{ io.Writer }{file}) // hides ReadFrom, which would bypass the buffer
	if err = fill(w.buffer); err == nil {
		err = w.buffer.Flush()
	}
	if size, _ := file.Seek(0, io.SeekCurrent); size >= bufferSize {
		outfile.Release(file, size) // or the caller's sync would have all of them to wait for
	}
	err = errors.Join(err, file.Chmod(mode), file.Close())
	if err == nil && !attributes.modified.IsZero() {
		_, err = w.ifOwnFile(name, func(folder *os.Root, base string) error {
			return folder.Chtimes(base, attributes.modified, attributes.modified)
		})
	}
	return about(name, err)
}

func (w *writer) symlink(name, target string) error {
	target, err := cleanTarget(name, target)
	if err != nil {
		return err
	}
	return w.claim(name, claim{owner: w.owner, symlink: true}, func(folder *os.Root, base string) error {
		return folder.Symlink(target, base)
	})
}

// hardLink goes through a spare name, so that it never holds the locks of two folders.
func (w *writer) hardLink(name, target string) error {
	target, err := cleanName(target)
	if err != nil || target == "." {
		return errNotLinkable
	}
	if name == target {
		return nil
	}
	top, spare := w.cursor.open[0].root, ".link-"+rand.Text()
	own, err := w.ifOwnFile(target, func(*os.Root, string) error { return top.Link(target, spare) })
	if err != nil {
		return about(name, err)
	}
	if !own {
		return errNotLinkable
	}
	err = w.claim(name, claim{owner: w.owner}, func(*os.Root, string) error { return top.Link(spare, name) })
	return errors.Join(err, top.Remove(spare))
}

// claim calls create unless an artifact of greater rank holds the name. Whatever else has the
// name is removed first, so nothing is ever written through a link.
func (w *writer) claim(name string, mine claim, create func(folder *os.Root, base string) error) error {
	folder, err := w.cursor.enter(path.Dir(name))
	if err != nil {
		return about(name, err)
	}
	base := path.Base(name)
	folder.claims.Lock()
	defer folder.claims.Unlock()
	if held, taken := folder.claims.files[base]; taken && held.owner.rank > w.owner.rank {
		return nil
	}
	if err = create(folder.root, base); errors.Is(err, fs.ErrExist) {
		if existing, err := folder.root.Lstat(base); err == nil && existing.IsDir() {
			return refuse("%q is both a file and a folder", name)
		}
		if err = folder.root.Remove(base); err == nil {
			err = create(folder.root, base)
		}
	}
	if err == nil {
		folder.claims.files[strings.Clone(base)] = mine
	}
	return about(name, err)
}

// ifOwnFile calls use while name is a regular file of this artifact, and reports whether it is.
func (w *writer) ifOwnFile(name string, use func(folder *os.Root, base string) error) (bool, error) {
	folder, err := w.cursor.enter(path.Dir(name))
	if err != nil {
		return false, err
	}
	folder.claims.Lock()
	defer folder.claims.Unlock()
	if folder.claims.files[path.Base(name)] != (claim{owner: w.owner}) {
		return false, nil
	}
	return true, use(folder.root, path.Base(name))
}

func about(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%q: %w", name, err)
}
