package helper

import "ferry/internal/archive"

// AtHand reports whether hosts of an architecture get a helper that is hashed first, and not just the one that they keep.
func AtHand(bundle *archive.Bundle, arch string) bool {
	program, err := (&Programs{Bundle: bundle}).forArch(arch)
	return err == nil && program.digest != kept
}
