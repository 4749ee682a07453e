package archive_test

import (
	"errors"
	"sync"
	"testing"

	"ferry/internal/archive"
	"ferry/internal/archive/archivetest"
)

func TestSignersAtTheSameTimeAllStay(t *testing.T) {
	const signers = 8
	site := archivetest.New(t)
	path := site.Build("b.tar", sample(site))
	var signings []func()
	for range signers {
		bundle := must(archive.Open(path))
		signatures := must(bundle.Sign(archivetest.New(t).Signer))
		signings = append(signings, func() {
			if err := errors.Join(bundle.AddSignatures(signatures), bundle.UpdateCompanions()); err != nil {
				t.Error(err)
			}
		})
	}
	var group sync.WaitGroup
	for _, sign := range signings {
		group.Go(sign)
	}
	group.Wait()
	if got := len(open(t, path).Signatures); got != 1+signers {
		t.Errorf("the bundle has %d signatures, want %d", got, 1+signers)
	}
}
