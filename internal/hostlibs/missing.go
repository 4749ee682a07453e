// Package hostlibs finds the shared libraries that a bundle's binaries need from a host,
// and tells on a host which of them it lacks.
package hostlibs

import (
	"bytes"
	"debug/elf"
	"os"
	"path"
	"slices"

	"ferry/internal/content"
)

// Architectures names the machines that a bundle can serve.
var Architectures = map[elf.Machine]string{elf.EM_X86_64: content.ArchX86, elf.EM_AARCH64: content.ArchARM}

// Missing returns those of the sonames that this host's dynamic loader would not find.
func Missing(sonames []string) []string {
	cache, _ := os.ReadFile("/etc/ld.so.cache") // without it, the loader too has only its default folders
	multiarch := "/lib/" + content.OwnArch + "-linux-gnu"
	return missing(sonames, content.OwnArch, cache, []string{"/lib64", "/usr/lib64", multiarch, "/usr" + multiarch, "/lib", "/usr/lib"})
}

// missing reads the loader's cache as the strings that end it, which all of its formats have.
func missing(sonames []string, arch string, cache []byte, folders []string) []string {
	return slices.DeleteFunc(slices.Clone(sonames), func(soname string) bool {
		for entry := range bytes.SplitSeq(cache, []byte{0}) {
			if bytes.HasSuffix(entry, []byte("/"+soname)) && isLibraryFor(arch, string(entry)) {
				return true
			}
		}
		return slices.ContainsFunc(folders, func(folder string) bool { return isLibraryFor(arch, path.Join(folder, soname)) })
	})
}

// isLibraryFor is false for a stale entry of the cache, and for a 32-bit library of the same name.
func isLibraryFor(arch, path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return Architectures[file.Machine] == arch
}
