package cluster

import (
	"slices"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"ferry/test/harness"
)

// findReadable lists the files under paths, which are shell words, that contain text and that runuser's options let it read.
// It fails the test unless the same search finds a file planted in /var/log/ferry, which paths must cover.
func (s *site) findReadable(t *testing.T, host, runuserOptions, text, paths string) []string {
	t.Helper()
	const control = "/var/log/ferry/control"
	s.root(t, host, "mkdir -p /var/log/ferry; echo before"+shellescape.Quote(text)+"after >"+control+"; chmod 644 "+control)
	defer s.root(t, host, "rm "+control)
	// The text is on standard input, so that the search does not find its own command line.
	cmd := s.Host(host).Root(t.Context(), "runuser "+runuserOptions+" -- grep -rlsFf - "+paths)
	cmd.Stdin = strings.NewReader(text)
	result := harness.Run(t, cmd)
	found := strings.Fields(result.Stdout)
	if !slices.Contains(found, control) {
		t.Fatalf("the search on %s missed %s: %s", host, control, result)
	}
	return slices.DeleteFunc(found, func(path string) bool { return path == control })
}

// requireDenied fails unless an existing directory is closed to an account.
func (s *site) requireDenied(t *testing.T, host, account, directory string) {
	t.Helper()
	harness.Run(t, s.Host(host).Root(t.Context(), "test -d "+directory+" && runuser -u "+account+" -- ls "+directory)).Expect(2, "Permission denied")
}

// countJVMs returns the number of Java processes on a host.
func (s *site) countJVMs(t *testing.T, host string) (count int) {
	t.Helper()
	for name := range strings.Lines(s.root(t, host, `for file in /proc/[0-9]*/comm; do if read -r name <$file; then echo "$name"; fi; done`) + "\n") {
		if name == "java\n" {
			count++
		}
	}
	return count
}
