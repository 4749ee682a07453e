// Package guides holds the manual to the product: its commands run, its messages exist and its links resolve.
package guides

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ferry/test/harness"
)

// page is a Markdown file.
type page struct {
	// path is relative to the repository.
	path   string
	prose  []line
	blocks []block
}

type line struct {
	number int
	text   string
	// section is the heading that the line stands under.
	section string
}

// block is fenced code.
type block struct {
	language string
	lines    []line
}

var (
	heading  = regexp.MustCompile(`^#+ (.*)`)
	codeSpan = regexp.MustCompile("`([^`]+)`")
)

func parsePage(path, text string) page {
	p := page{path: path}
	fenced, section := false, ""
	for i, text := range strings.Split(text, "\n") {
		if language, fence := strings.CutPrefix(strings.TrimSpace(text), "```"); fence {
			if fenced = !fenced; fenced {
				p.blocks = append(p.blocks, block{language: language})
			}
		} else if fenced {
			open := &p.blocks[len(p.blocks)-1]
			open.lines = append(open.lines, line{i + 1, text, section})
		} else {
			if match := heading.FindStringSubmatch(text); match != nil {
				section = match[1]
			}
			p.prose = append(p.prose, line{i + 1, text, section})
		}
	}
	return p
}

func readPage(t *testing.T, path string) page {
	t.Helper()
	return parsePage(path, readFile(t, filepath.Join(harness.Root(t), path)))
}

func allPages(t *testing.T) (pages []page) {
	t.Helper()
	for _, path := range projectFiles(t) {
		if filepath.Ext(path) == ".md" {
			pages = append(pages, readPage(t, path))
		}
	}
	return pages
}

// projectFiles lists the repository's files, without what builds and tests leave or read.
func projectFiles(t *testing.T) (paths []string) {
	t.Helper()
	must(t, fs.WalkDir(os.DirFS(harness.Root(t)), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
			return err
		case !entry.IsDir():
			paths = append(paths, path)
		case entry.Name()[0] == '.' || slices.Contains([]string{"bin", "dist", "testdata"}, entry.Name()):
			return fs.SkipDir
		}
		return nil
	}))
	return paths
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
