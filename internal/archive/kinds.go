package archive

import (
	"os"
	"slices"
	"strings"

	"ferry/internal/outfile"
	"ferry/internal/parity"
)

var (
	// BundleKind matches the tar of a full bundle or a delta, even if all but its first header is damaged.
	BundleKind  = outfile.Kind{Name: "a Ferry bundle", Matches: func(file *os.File) bool { return startsWithEntry(file, SumsName) }}
	sidecarKind = outfile.Kind{Name: "the sidecar of a Ferry bundle", Matches: func(file *os.File) bool { return startsWithEntry(file, partNoteName) }}
	parityKind  = outfile.Kind{Name: "the parity file of a Ferry bundle", Matches: isParityFile}
)

func startsWithEntry(file *os.File, expectedName string) bool {
	block := make([]byte, blockSize)
	err := readAt(file, block, 0)
	name, _, exact := parseHeader(block)
	return err == nil && exact && name == expectedName
}

func isParityFile(file *os.File) bool {
	info, err := file.Stat()
	if err == nil {
		_, err = parity.Read(file, info.Size())
	}
	return err == nil
}

// newPartKind matches the existing parts of the split bundle at path. Only the first part has a header,
// so the others are identified now, before a build replaces the files that describe them.
func newPartKind(path string) outfile.Kind {
	parts := identifyParts(path)
	return outfile.Kind{Name: "a part of a Ferry bundle, or is truncated", Matches: func(file *os.File) bool {
		info, err := file.Stat()
		return BundleKind.Matches(file) || err == nil && slices.ContainsFunc(parts, func(part os.FileInfo) bool { return os.SameFile(part, info) })
	}}
}

// identifyParts returns the parts that have the size that a sidecar records, and the last part if it ends
// with the bundle's signatures. Without sidecars, the parts must concatenate to a bundle.
func identifyParts(path string) (parts []os.FileInfo) {
	firstPart := partPath(path, 1)
	m, err := findMedia(firstPart, nil)
	if err != nil {
		return nil
	}
	defer func() { _ = m.Close() }()
	hasSignatures := false
	if bundle := peek(firstPart); bundle != nil {
		tail := scanner{source: m, size: m.size(), offset: bundle.payloadEnd}
		if m.files[len(m.files)-1] != nil {
			_, err = tail.readTail(bundle.signed)
			hasSignatures = err == nil
		}
	}
	for i, file := range m.files {
		identified := hasSignatures
		if len(m.sidecars) > 0 && i+1 < len(m.files) {
			identified = m.sizes[i] == m.offsets[i+1]-m.offsets[i]
		}
		if info, err := file.Stat(); err == nil && identified {
			parts = append(parts, info)
		}
	}
	return parts
}

// CheckOutput fails if Create, with the same arguments, would replace or remove a file of another kind.
func CheckOutput(path string, options Options) error {
	if err := CheckName(path); err != nil {
		return err
	}
	if options.ParityPercent > 0 {
		if err := parityKind.CheckReplace(parityPath(path)); err != nil {
			return err
		}
	}
	if options.PartSize == 0 {
		return BundleKind.CheckReplace(path)
	}
	partKind := newPartKind(path)
	for _, existing := range Files(path)[1:] {
		var err error
		if partNumber(existing) > 0 {
			err = partKind.CheckReplace(existing)
		} else if strings.HasSuffix(existing, ".sidecar") {
			err = sidecarKind.CheckReplace(existing)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
