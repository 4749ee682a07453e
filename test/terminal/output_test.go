//go:build linux

package terminal

import (
	"strings"
	"syscall"
	"testing"

	"ferry/internal/archive/archivetest"
	"ferry/internal/content"
	"ferry/test/harness"
)

// Each suggestion is pasted into a shell as the screen shows it, with names that need quotes.
func TestWhatToRunNextRuns(t *testing.T) {
	harness.Slow(t)
	s := newSite(t, 1)
	const bundle = "the team's $models, second edition.tar"
	follow := func(n *session) *session {
		t.Helper()
		_, suggestion, _ := strings.Cut(n.finish(0), "\nNext")
		_, suggestion, _ = strings.Cut(suggestion, ":")
		suggestion, _, _ = strings.Cut(suggestion, "[exit")
		if !strings.Contains(suggestion, "ferry-") {
			t.Fatalf("nothing to run next in:\n%s", n.screen())
		}
		return s.startScript(suggestion)
	}
	expect := func(n *session, phrase string) {
		t.Helper()
		if screen := n.finish(0); !strings.Contains(screen, phrase) {
			t.Errorf("no %q in:\n%s", phrase, screen)
		}
	}
	expect(follow(s.start("ferry-bundle", "lock")), "Wrote models.tar")
	expect(follow(s.start("ferry-bundle", "build", "--key", "key", "-o", bundle)), "Verified")
	expect(s.start("ferry-bundle", "lock"), "-o models-1.tar") // models.tar may be a delta's base
	expect(follow(s.start("ferry-install", "inspect", bundle)), "Verified")
	expect(follow(s.start("ferry-install", "diff", "models.tar", bundle)), "The report is in")

	local := []string{"--local", "--prefix", "prefix", "--trust", "allowed_signers"}
	expect(follow(s.start("ferry-install", append([]string{"check", bundle}, local...)...)), "has models 1")
	expect(follow(s.start("ferry-install", append([]string{"plan"}, local...)...)), "is healthy")
	expect(follow(s.start("ferry-install", append([]string{"stop"}, local[:3]...)...)), "is running")
	expect(follow(s.start("ferry-install", append([]string{"audit"}, local[:3]...)...)), `"intact": true`)
}

func TestOnlyACapableTerminalGetsRedrawnLines(t *testing.T) {
	harness.Slow(t)
	s := newSite(t, 64<<20)
	if piped := s.run("ferry-bundle", "build --key key -o a.tar").OK(); strings.ContainsAny(piped.Stdout+piped.Stderr, "\r\x1b") {
		t.Errorf("not plain: %q", piped)
	}
	for variable, wantsBar := range map[string]bool{"NO_COLOR=1": true, "TERM=dumb": false} {
		n := s.in(t, variable).start("ferry-bundle", "build", "--key", "key", "-o", "a.tar")
		n.await("writing|Wrote", n.crawl)
		n.signal(syscall.SIGCONT)
		n.finish(0)
		if redrew := strings.Contains(strings.ReplaceAll(n.output(), "\r\n", ""), "\r"); redrew != wantsBar {
			t.Errorf("with %s: %q", variable, n.output())
		}
	}
}

func TestALongErrorIsWrappedOnlyOnATerminal(t *testing.T) {
	s := newSite(t, 1)
	const remedy = "name the file with -c, write one with 'ferry-install init', or use --local"
	s.run("ferry-install", "status").Expect(2, remedy)
	if screen := s.start("ferry-install", "status").finish(2); !strings.Contains(strings.Join(strings.Fields(screen), " "), remedy) {
		t.Errorf("got\n%s", screen)
	}
}

func TestAWheelTakesOneLine(t *testing.T) {
	s, built := newSite(t, 1), archivetest.New(t)
	wheel := built.Artifact(content.KindWheel, "scikit-learn", nil)
	wheel.Version = "1.5.2"
	wheel.File = "scikit_learn-1.5.2-cp311-cp311-manylinux_2_17_x86_64.manylinux2014_x86_64.manylinux_2_28_x86_64.whl"
	bundle := built.Build("a.tar", archivetest.Release(wheel))
	s.run("ferry-install", "inspect "+bundle).Expect(0, wheel.File)
	screen := s.start("ferry-install", "inspect", bundle).finish(0)
	if !strings.Contains(screen, "\nwheel  scikit-learn  1.5.2    0 B   x86_64\n") || strings.Contains(screen, ".whl") {
		t.Errorf("got\n%s", screen)
	}
}
