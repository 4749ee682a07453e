package main

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
)

// file is one member of an archive, a package or an installation.
type file struct {
	// path has slashes. A file has either a source to copy or the target of a link.
	path, source, link string
	executable         bool
}

func (f file) mode() fs.FileMode {
	if f.executable {
		return 0o755
	}
	return 0o644
}

func under(folder string, files ...file) []file {
	files = slices.Clone(files)
	for i := range files {
		files[i].path = path.Join(folder, files[i].path)
	}
	return files
}

func (b build) completion(shell, path string) file {
	return file{path: path, source: filepath.Join(b.dir, shell)}
}

// portable lays a build out to run from whichever folder it is unpacked in.
func (b build) portable() []file {
	files := slices.Concat(b.programs, b.manual)
	if b.goos == "windows" {
		return append(files, b.completion("powershell", "completions/"+b.name+".ps1"))
	}
	return slices.Concat(files, under("man", b.manPages...), under("completions",
		b.completion("bash", b.name+".bash"), b.completion("zsh", "_"+b.name), b.completion("fish", b.name+".fish")))
}

// Where zsh looks for completions, under share/zsh. Debian's has a folder of its own for packages.
const (
	zshSite   = "site-functions"
	zshDebian = "vendor-completions"
)

// installed lays a build out under a prefix. No two products share a file.
func (b build) installed(zshFolder string) []file {
	programs := under("bin", b.programs...)
	if len(b.carries) > 0 {
		// The program follows the link to find what it carries, which so stays off PATH.
		programs = append(under("lib/"+b.name, b.programs...), file{path: "bin/" + b.name, link: path.Join("../lib", b.name, b.name)})
	}
	return slices.Concat(programs, under("share/doc/"+b.name, b.manual...), under("share/man", b.manPages...), under("share",
		b.completion("bash", "bash-completion/completions/"+b.name),
		b.completion("zsh", "zsh/"+zshFolder+"/_"+b.name),
		b.completion("fish", "fish/vendor_completions.d/"+b.name+".fish")))
}
