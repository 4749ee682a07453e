package outfile

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ferry/internal/fault"
)

const (
	indexHeader = "# Written by Ferry: the files in this directory that it may replace.\n"
	// maxEntrySize bounds the existing files that are read to be identified.
	maxEntrySize = 64 << 20
)

// Directory is an output of many text files, not all of which can carry a marker. An index file records their digests.
type Directory struct {
	Path string
	// Name is the Kind.Name of each file, and IndexName the file name of the index.
	Name, IndexName string
	// MatchesUnindexed reports whether an existing file that the index does not list is of the kind of entry.
	MatchesUnindexed func(directory string, entry Entry, existing []byte) bool

	entries []Entry
}

// Entry is one file of a Directory. Its Path is relative and slash-separated.
type Entry struct{ Path, Text string }

// Add adds a file for Write.
func (d *Directory) Add(path, text string) { d.entries = append(d.entries, Entry{path, text}) }

// Write checks every destination before it changes any, and returns their paths. It does not sync the files.
func (d *Directory) Write() (paths []string, err error) {
	indexPath, indexKind := filepath.Join(d.Path, d.IndexName), NewMarkedKind(d.Name, indexHeader)
	if err := indexKind.CheckReplace(indexPath); err != nil {
		return nil, err
	}
	index := readIndex(indexPath)
	for _, entry := range d.entries {
		path := filepath.Join(d.Path, entry.Path)
		if err := d.newKind(entry, index[entry.Path]).CheckReplace(path); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	for i, entry := range d.entries {
		if err := os.MkdirAll(filepath.Dir(paths[i]), 0o755); err != nil {
			return nil, fault.Failed("cannot write %s: %w", paths[i], err).Fix("choose a directory that you can write to")
		}
		// The Kind is not checked again: it may depend on files that this loop has replaced.
		if err := replaceUnsynced(paths[i], entry.Text); err != nil {
			return nil, err
		}
		index[entry.Path] = computeDigest([]byte(entry.Text))
	}
	text := []byte(indexHeader)
	for _, path := range slices.Sorted(maps.Keys(index)) {
		text = fmt.Appendf(text, "%s  %s\n", index[path], path)
	}
	return paths, Write(indexPath, indexKind, text)
}

func (d *Directory) newKind(entry Entry, indexedDigest string) Kind {
	return Kind{Name: d.Name, Matches: func(file *os.File) bool {
		if info, err := file.Stat(); err != nil || info.Size() > maxEntrySize {
			return false
		}
		existing, err := os.ReadFile(file.Name())
		return err == nil && (string(existing) == entry.Text || computeDigest(existing) == indexedDigest || d.MatchesUnindexed(d.Path, entry, existing))
	}}
}

// readIndex returns digests by path. A missing index is empty.
func readIndex(path string) map[string]string {
	index := map[string]string{}
	text, _ := os.ReadFile(path)
	for line := range strings.SplitSeq(string(text), "\n") {
		if digest, name, found := strings.Cut(line, "  "); found {
			index[name] = digest
		}
	}
	return index
}

func computeDigest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func replaceUnsynced(path, text string) error {
	file, err := createTemporary(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if _, err := file.WriteString(text); err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
