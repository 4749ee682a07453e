package publishers

import (
	"crypto/sha512"
	"fmt"
	"strings"
	"testing"
	"time"

	"ferry/fetch/fetchtest"
	"ferry/internal/archive"
	"ferry/internal/archive/archivetest"
	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/term"
)

var tarball = archivetest.Noise(1, 3<<20)

// check bundles the tarball with evidence, by type, that claims to be signed by the given key.
func check(t *testing.T, proofs map[string][]byte, claimed string, trusted ...string) (*Result, error) {
	site := archivetest.New(t)
	artifacts := []content.Artifact{site.Artifact(content.KindSpark, "spark.tgz", tarball)}
	for _, kind := range []string{"checksum", "signature", "keys"} {
		if proofs[kind] != nil {
			a := site.Artifact(content.KindEvidence, kind+".txt", proofs[kind])
			a.Evidence = &content.Evidence{Type: kind, Subject: artifacts[0].SHA256, Fingerprint: claimed}
			artifacts = append(artifacts, a)
		}
	}
	bundle, err := archive.Open(site.Build("b.tar", archivetest.Release(artifacts...)))
	if err != nil {
		t.Fatal(err)
	}
	defer bundle.Close()
	return Check(t.Context(), bundle, trusted, term.Discard())
}

func proofsBy(p *fetchtest.Publisher) map[string][]byte {
	return map[string][]byte{"checksum": fmt.Appendf(nil, "%x  spark.tgz\n", sha512.Sum512(tarball)), "signature": p.Sign(tarball), "keys": p.Keys}
}

func TestOnlyTheAuditorAuthenticatesAKey(t *testing.T) {
	publisher, operator := fetchtest.NewPublisher(t), fetchtest.NewPublisher(t)
	for name, c := range map[string]struct {
		signer  *fetchtest.Publisher
		trusted []string
		want    Standing
		unused  int
	}{
		"no key supplied":                   {publisher, nil, FromOperator, 0},
		"the signer's key supplied":         {publisher, []string{publisher.Fingerprint}, Authenticated, 0},
		"another key under the same claims": {operator, []string{publisher.Fingerprint}, FromOperator, 1},
	} {
		result, err := check(t, proofsBy(c.signer), publisher.Fingerprint, c.trusted...)
		if err != nil || result.Recomputed != 4 || len(result.Findings) != 2 || len(result.UnusedKeys) != c.unused {
			t.Fatalf("%s: got %+v, %v", name, result, err)
		}
		checksum, signature := result.Findings[0], result.Findings[1]
		if checksum.Standing != FromOperator || signature.Standing != c.want || signature.Fingerprint != c.signer.Fingerprint {
			t.Errorf("%s: got %+v", name, result.Findings)
		}
	}
}

func TestFalseEvidenceFailsASignedBundle(t *testing.T) {
	publisher := fetchtest.NewPublisher(t)
	for _, c := range []struct {
		kind   string
		proof  []byte
		phrase string
	}{
		{"checksum", fmt.Appendf(nil, "%x", sha512.Sum512(nil)), "but checksum.txt says"},
		{"checksum", []byte("trust me"), "holds no checksum"},
		{"checksum", make([]byte, maxEvidenceSize+1), "the limit for evidence"},
		{"signature", publisher.Sign(tarball[1:]), "does not match its publisher's signature"},
		{"keys", fetchtest.NewPublisher(t).Keys, "none of the publisher's keys"},
		{"keys", publisher.ExportRevokedKeys(), "is revoked"},
		{"keys", nil, "has no key"},
	} {
		proofs := proofsBy(publisher)
		proofs[c.kind] = c.proof
		if _, err := check(t, proofs, ""); fault.CodeOf(err) != fault.CodeUntrusted || !strings.Contains(err.Error(), c.phrase) {
			t.Errorf("want %q, got %v", c.phrase, err)
		}
	}
}

func TestAWrongClockIsNotReportedAsAFalseSignature(t *testing.T) {
	publisher := fetchtest.NewPublisherWithClock(t, func() time.Time { return time.Now().Add(time.Hour) })
	_, err := check(t, proofsBy(publisher), "")
	if message := fmt.Sprint(err); !strings.Contains(message, "clock is wrong") || strings.Contains(message, "does not match") {
		t.Errorf("got %v", err)
	}
}
