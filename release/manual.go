package main

import (
	"io/fs"
	"os"
	"slices"
	"strings"
)

// manualRoots are git pathspecs. The demo's script needs a checkout.
var manualRoots = []string{"CHANGELOG.md", "LICENSE", "README.md", "docs", "examples", ":!examples/demo/run.sh", "schemas/*.json"}

// manual lists what users need to read, since inside nobody can look anything up.
func manual() ([]file, error) {
	paths, err := manualPaths()
	if err != nil {
		return nil, err
	}
	var files []file
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		files = append(files, file{path: path, source: path, executable: info.Mode()&0o100 != 0})
	}
	return files, nil
}

// manualPaths takes only tracked files, because whoever tried an example left a signing key in its
// folder. A copy of the source without git cannot tell, and gives the pages alone.
func manualPaths() ([]string, error) {
	if _, err := os.Stat(".git"); err != nil {
		pages, err := fs.Glob(os.DirFS("."), "docs/*.md")
		return append(pages, "CHANGELOG.md", "LICENSE", "README.md"), err
	}
	tracked, err := output("git", slices.Concat([]string{"ls-files", "-z", "--"}, manualRoots)...)
	return strings.FieldsFunc(tracked, func(r rune) bool { return r == 0 }), err
}
