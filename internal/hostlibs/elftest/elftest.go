// Package elftest makes small shared libraries for tests.
package elftest

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
)

// Library makes an ELF file that has only a dynamic section and its strings.
func Library(machine elf.Machine, soname string, needs ...string) []byte {
	text := "\x00" + soname + "\x00"
	entries := []elf.Dyn64{{Tag: int64(elf.DT_SONAME), Val: 1}}
	for _, need := range needs {
		entries = append(entries, elf.Dyn64{Tag: int64(elf.DT_NEEDED), Val: uint64(len(text))})
		text += need + "\x00"
	}
	const start = 4 * 64 // after the file's header and three sections'
	size := uint64(binary.Size(entries))
	header := elf.Header64{Type: uint16(elf.ET_DYN), Machine: uint16(machine), Version: 1, Shoff: 64, Ehsize: 64, Shentsize: 64, Shnum: 3}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	var file bytes.Buffer
	for _, part := range []any{header, []elf.Section64{
		{}, {Type: uint32(elf.SHT_DYNAMIC), Off: start, Size: size, Link: 2}, {Type: uint32(elf.SHT_STRTAB), Off: start + size, Size: uint64(len(text))},
	}, entries, []byte(text)} {
		_ = binary.Write(&file, binary.LittleEndian, part)
	}
	return file.Bytes()
}

// X86 is Library for x86_64.
func X86(soname string, needs ...string) []byte { return Library(elf.EM_X86_64, soname, needs...) }
