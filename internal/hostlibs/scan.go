package hostlibs

import (
	"bufio"
	"cmp"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
)

// Binary is a dynamically linked program or library for one of the architectures that a bundle can serve.
type Binary struct {
	// Path is its name in the archive, and Soname the name by which others ask for it.
	Path, Soname, Arch string
	Needs              []string
	// Glibc is the second number of the oldest glibc that it runs with.
	Glibc int
}

// Finder collects the binaries of one archive.
type Finder struct {
	Binaries []Binary

	spool  *os.File
	member *bufio.Reader
}

// NewFinder takes a file for each binary to pass through.
func NewFinder(spool *os.File) *Finder {
	return &Finder{spool: spool, member: bufio.NewReaderSize(nil, 64<<10)}
}

// Read adds a member if it is a binary.
func (f *Finder) Read(name string, body io.Reader) error {
	if !mayBeBinary(path.Base(name)) {
		return nil
	}
	f.member.Reset(body)
	if magic, _ := f.member.Peek(len(elf.ELFMAG)); string(magic) != elf.ELFMAG {
		return nil
	}
	size, err := io.Copy(io.NewOffsetWriter(f.spool, 0), f.member)
	if binary, ok := readBinary(name, io.NewSectionReader(f.spool, 0, size)); ok {
		f.Binaries = append(f.Binaries, binary)
	}
	return err
}

// mayBeBinary takes libraries, and programs such as java and python3.11.
func mayBeBinary(name string) bool {
	return strings.Contains(name, ".so") || strings.Trim(path.Ext(name), ".0123456789") == ""
}

// readBinary passes over what no host would load: another architecture's file, or a damaged one kept as test data.
func readBinary(name string, body io.ReaderAt) (Binary, bool) {
	file, err := elf.NewFile(body)
	if err != nil || Architectures[file.Machine] == "" || file.SectionByType(elf.SHT_DYNAMIC) == nil {
		return Binary{}, false
	}
	sonames, _ := file.DynString(elf.DT_SONAME)
	binary := Binary{Path: name, Soname: cmp.Or(append(sonames, path.Base(name))...), Arch: Architectures[file.Machine]}
	binary.Needs, _ = file.ImportedLibraries()
	needs, _ := file.DynamicVersionNeeds()
	for _, library := range needs {
		for _, version := range library.Needs {
			var level int
			_, _ = fmt.Sscanf(version.Dep, "GLIBC_2.%d", &level)
			binary.Glibc = max(binary.Glibc, level)
		}
	}
	return binary, true
}
