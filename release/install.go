package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// install puts the products that run on this machine under a prefix.
func install(prefix, scratch string) error {
	prefix, err := filepath.Abs(prefix)
	if err != nil {
		return err
	}
	for _, p := range products {
		if !p.runsOn(runtime.GOOS) {
			continue
		}
		k, err := p.prepare(scratch)
		if err != nil {
			return err
		}
		b, err := k.with(p.name, runtime.GOOS, runtime.GOARCH)
		if err != nil {
			return err
		}
		for _, f := range b.installed(zshSite) {
			if err := f.place(filepath.Join(prefix, f.path)); errors.Is(err, fs.ErrPermission) {
				return fmt.Errorf("%w\n  fix: run this as root, or choose a folder of your own, as in 'make install PREFIX=~/.local'", err)
			} else if err != nil {
				return err
			}
		}
		fmt.Println("Installed", filepath.Join(prefix, "bin", p.name))
	}
	return nil
}

// place removes what is at the destination first, since a program that runs cannot be written to.
func (f file) place(destination string) error {
	if err := os.MkdirAll(filepath.Dir(destination), 0o755); err != nil {
		return err
	}
	if err := os.Remove(destination); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if f.link != "" {
		return link(filepath.Join(filepath.Dir(destination), f.link), destination)
	}
	return create(destination, f.mode(), f.copyTo)
}

// link makes a relative link that holds even if its folder is itself a link to elsewhere.
func link(target, path string) error {
	folder, folderErr := filepath.EvalSymlinks(filepath.Dir(path))
	target, targetErr := filepath.EvalSymlinks(target)
	relative, err := filepath.Rel(folder, target)
	if err = cmp.Or(folderErr, targetErr, err); err != nil {
		return err
	}
	return os.Symlink(relative, path)
}

func (f file) copyTo(w io.Writer) error {
	source, err := os.Open(f.source)
	if err != nil {
		return err
	}
	defer source.Close()
	_, err = io.Copy(w, source)
	return err
}

func create(path string, mode fs.FileMode, write func(io.Writer) error) error {
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	return errors.Join(write(out), out.Close())
}
