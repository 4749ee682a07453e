package audit

import (
	"os"
	"strings"
	"testing"

	"ferry/internal/archive"
	"ferry/internal/content"
)

// withDelta writes old.tar, and delta.tar with one more wheel.
func (s site) withDelta() content.Release {
	old, next := s.withSBOM(s.release()), s.release(s.wheel("plots", "0.9", "MIT"))
	next.Version = "2"
	next = s.withSBOM(next)
	s.Build("old.tar", old)
	options := s.Options()
	options.Delta = archive.NewDelta(&next, &old, "")
	must(archive.Create(s.t.Context(), s.Path("delta.tar"), next, options))
	return next
}

func TestAuditingADelta(t *testing.T) {
	s := newSite(t)
	s.withDelta()
	s.run("diff", "old.tar", "delta.tar").Expect(0, "1 added, 0 removed")
	s.run("inspect", "delta.tar", "--why", "dates").Expect(0, "frames -> dates", "to its base")
	refusal := s.trusting("sbom", "delta.tar").Expect(2, "part of its SBOM to its base, sample 1")
	equal(t, "half an SBOM", refusal.Stdout, "")
	_, merge, _ := strings.Cut(refusal.Stderr, "run: ferry-install")
	s.run(strings.Fields(strings.Replace(merge, "BASE.tar", "old.tar", 1))...).OK()
	s.trusting("sbom", "full.tar").Expect(0, "pkg:pypi/plots@0.9", "pkg:maven/org.example/engine@3.0")
	s.trusting("report", "delta.tar").OK()
	contains(t, s.read("delta.html"), "This is a delta", "frames-2.0-py3-none-any.whl (in the base)")
}

func TestPushingADeltaOntoItsBase(t *testing.T) {
	s := newSite(t)
	address := s.registry(false)
	next := s.withDelta()
	s.push("", "delta.tar", address).Expect(2, "push sample 1 there first")
	s.push("", "old.tar", address).OK()
	s.push("", "delta.tar", address).OK()
	s.copyOut("docker://"+address+"/sample:2", "bundle")
	s.holdsAll("bundle", next.Artifacts())
}

func TestReportOnPartsAndParity(t *testing.T) {
	s := newSite(t)
	options := s.Options()
	options.PartSize, options.ParityPercent = 1<<20, 5
	must(archive.Create(t.Context(), s.Path("a.tar"), s.withSBOM(s.release(s.Artifact(content.KindFile, "big", make([]byte, 2<<20)))), options))
	s.trusting("report", "a.tar.002", "-o", "a.html").OK()
	contains(t, s.read("a.html"), "a.tar.001, a.tar.002, a.tar.003", "a.tar.parity: 5%")

	check(os.Truncate(s.Path("a.tar.parity"), 100))
	s.trusting("report", "a.tar.002", "-o", "a.html").Expect(3, "parity")
	check(os.Remove(s.Path("a.tar.001")))
	s.trusting("report", "a.tar.002", "-o", "a.html").Expect(3)
	contains(t, s.read("a.html"), "NOT VERIFIED", "a.tar.001")
}
