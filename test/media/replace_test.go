package media

import (
	"strings"
	"testing"

	"ferry/internal/archive/archivetest"
	"ferry/test/harness"
)

// refuses expects a build to fail and to leave the folder media as it was.
func (s *site) refuses(args string, phrases ...string) {
	s.Helper()
	before := s.shell("cksum media/*").OK().Stdout
	s.bundle("build --key key "+args).Expect(2, phrases...)
	if after := s.shell("cksum media/*").OK().Stdout; after != before {
		s.Errorf("%s changed\n%sinto\n%s", args, before, after)
	}
}

func TestADeltaSparesEveryFileOfItsBase(t *testing.T) {
	harness.Slow(t)
	s := newSite(t)
	s.shell("mkdir media").OK()
	s.build("-o media/models.tar --split 2MiB --parity 5").Expect(0, "Wrote media/models.tar.001 to models.tar.002,")
	s.shell("cp bundle.lock old.lock; cat media/models.tar.0* >models.tar").OK()
	s.manifest("2", "model.bin")
	s.refuses("-o models.tar --since models.tar", "such as models-2.tar")
	s.refuses("-o models.tar --since old.lock", "the delta's base, models 1")
	for _, c := range []struct{ lost, want string }{
		{"", "the delta's base, models 1"}, {"media/*001*", "the delta's base, models 1"}, {"media/*002*", "media/models.tar.parity"},
	} {
		s.shell("rm -f " + c.lost).OK()
		for _, rest := range []string{"old.lock", "old.lock --split 1MiB", "models.tar --parity 5"} {
			s.refuses("-o media/models.tar --since "+rest, c.want, "such as media/models-2.tar")
		}
	}
	for range 2 {
		s.build("-o media/models-2.tar --since old.lock --parity 5")
	}
}

func TestARebuildSaysWhatItReplaced(t *testing.T) {
	harness.Slow(t)
	s := newSite(t)
	s.shell("mkdir media").OK()
	s.build("-o media/b.tar --parity 5")
	if again := s.build("-o media/b.tar"); strings.Contains(again.Stderr, "Replaced") || strings.Contains(again.Stderr, "Removed") {
		t.Errorf("nothing was lost: %s", again)
	}
	s.manifest("2", "model.bin")
	s.build("-o media/b.tar").Expect(0, "Replaced media/b.tar, which held models 1", "Removed media/b.tar.parity")
	s.manifest("3", "model.bin")
	s.build("-o media/b.tar --split 1MiB --parity 5").Expect(0, "Removed media/b.tar, which held models 2")
	s.manifest("4", "model.bin")
	s.build("-o media/b.tar --split 2MiB --parity 5").Expect(0, "Replaced media/b.tar.001 and the parts after it, which held models 3")
	s.build("-o media/b.tar")
	s.inside("verify media/b.tar").Expect(0, "Parity")

	s.manifest("5", "model.bin")
	s.refuses("-o media/b.tar", "media/b.tar.parity protects media/b.tar.001")
	s.shell("rm media/b.tar.001 media/*.sidecar").OK()
	s.refuses("-o media/b.tar --parity 5", "media/b.tar.parity protects media/b.tar.002")
}

func TestADeltaOnItsOwnVersion(t *testing.T) {
	harness.Slow(t)
	s := newSite(t)
	s.build("-o b.tar")
	s.bundle("build --key key -o none.tar --since bundle.lock").Expect(2, "would carry nothing", "the lock as it was")
	s.wantNone("none.tar")
	for range 2 {
		s.build("-o same.tar --since b.tar").Expect(0, "carries only a signature")
	}
	s.write("model.bin", archivetest.Noise(2, modelSize))
	for _, since := range []string{"bundle.lock", "b.tar"} {
		s.build("-o delta.tar --since "+since).Expect(0, "both are models 1")
	}
	s.manifest("2", "model.bin")
	if raised := s.build("-o delta.tar --since b.tar"); strings.Contains(raised.Stderr, "warning") {
		t.Errorf("want no warning from %s", raised)
	}
	s.bundle("build --key key -o none.tar --since bundle.lock").Expect(2, "would carry nothing")
}
