package apply

import (
	"bytes"
	"net/netip"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ferry/internal/node"
	"ferry/internal/outfile"
)

var (
	// generatedNotice is the comment that opens settings, units and env.sh.
	generatedNotice = regexp.MustCompile(`^(?:<\?xml.*\n)?(?:#|<!--) (?:Written by Ferry\.|Source this file to use Ferry cluster )`)
	generatedKind   = outfile.Kind{Matches: func(file *os.File) bool { return generatedNotice.Match(outfile.ReadHeader(file)) }}
	// listFormat is that of the files in node.ListFolder, and of a digest.
	listFormat = regexp.MustCompile(`^(?:[\w.$@-]+(?: [\w.$@-]+)*\n?)+$`)
)

// isRenderedFile recognizes a file that the index does not list with its present content: one that was edited, or
// rendered before there was an index. It must contain Ferry's notice, or else be in a rendered host directory and
// have the format of the entry that replaces it.
func isRenderedFile(directory string, entry outfile.Entry, existing []byte) bool {
	if generatedNotice.Match(existing) {
		return true
	}
	hostName, relativePath, _ := strings.Cut(entry.Path, "/")
	environmentPath := filepath.Join(directory, hostName, "env.sh")
	if info, err := os.Stat(environmentPath); err != nil || info.Size() == 0 || generatedKind.CheckReplace(environmentPath) != nil {
		return false
	}
	switch name := path.Base(relativePath); {
	case generatedNotice.MatchString(entry.Text):
		return false
	case name == "workers" || name == "hosts":
		return !slices.ContainsFunc(strings.Split(strings.TrimSpace(string(existing)), "\n"), func(line string) bool {
			address, _, _ := strings.Cut(line, " ")
			_, err := netip.ParseAddr(address)
			return err != nil && !strings.HasPrefix(line, "#")
		})
	case path.Dir(relativePath) == node.ListFolder || name == "policy-digest":
		return listFormat.Match(existing)
	}
	firstLine, _, _ := strings.Cut(entry.Text, "\n")
	return bytes.HasPrefix(existing, []byte(firstLine+"\n"))
}
