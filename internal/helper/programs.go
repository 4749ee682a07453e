package helper

import (
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"sync"

	"ferry/hosts"
	"ferry/internal/archive"
	"ferry/internal/content"
)

// kept stands in for a digest when the only helper to be had is the one that the host keeps.
const kept = "kept"

// Programs finds the helper for an architecture: this program, or else the one in a verified bundle.
type Programs struct {
	// Bundle may be nil.
	Bundle *archive.Bundle

	// seeds are by digest.
	seeds sync.Map
}

type program struct {
	// digest is the signed SHA-256 of a bundle's installer, and a SHA-512 of this one. Every command has
	// every host compute it, and where coreutils lacks OpenSSL, sha512sum takes a third less time.
	digest string
	size   int64
	open   func() (io.Reader, error)
}

// ownProgramPath names this program even if its file has been replaced.
func ownProgramPath() string { return fmt.Sprintf("/proc/%d/exe", os.Getpid()) }

var ownProgram = sync.OnceValues(func() (program, error) {
	file, err := os.Open(ownProgramPath())
	if err != nil {
		return program{}, err
	}
	hash := sha512.New()
	size, err := io.Copy(hash, file)
	open := func() (io.Reader, error) { return io.NewSectionReader(file, 0, size), nil }
	return program{hex.EncodeToString(hash.Sum(nil)), size, open}, err
})

func (p *Programs) forArch(arch string) (program, error) {
	if arch == content.OwnArch {
		return ownProgram()
	}
	if p.Bundle != nil {
		for _, a := range p.Bundle.Release.Artifacts() {
			if a.Kind == content.KindInstaller && a.Arch == arch && p.Bundle.Has(a.SHA256) {
				return program{a.SHA256, a.Size, func() (io.Reader, error) { return p.Bundle.Blob(a.SHA256) }}, nil
			}
		}
	}
	return program{digest: kept}, nil
}

func (p *Programs) seedsOf(wanted program, cluster *hosts.Cluster) *seeds {
	found, _ := p.seeds.LoadOrStore(wanted.digest, newSeeds(cluster))
	return found.(*seeds)
}
