package main

import (
	"bytes"
	"debug/buildinfo"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([.-](md|txt|mit|bsd|apache.*))?$`)

// writeNotices collects the licences of the modules that are linked into some programs, which ask
// to travel with every copy.
func writeNotices(path string, programs []file) error {
	var modules []string
	for _, program := range programs {
		info, err := buildinfo.ReadFile(program.source)
		if err != nil {
			return err
		}
		for _, module := range info.Deps {
			modules = append(modules, module.Path)
		}
	}
	slices.Sort(modules)
	list, err := output("go", append([]string{"list", "-m", "-f", "{{.Path}} {{.Version}}\t{{.Dir}}"}, slices.Compact(modules)...)...)
	if err != nil {
		return err
	}
	text := bytes.NewBufferString("This program holds these Go modules. Go's own library has the licence of golang.org/x/sys.\n")
	for line := range strings.SplitSeq(list, "\n") {
		module, dir, _ := strings.Cut(line, "\t")
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return e.IsDir() || !noticeName.MatchString(e.Name()) })
		if len(entries) == 0 {
			return fmt.Errorf("%s has no licence file in %s", module, dir)
		}
		for _, entry := range entries {
			notice, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return err
			}
			fmt.Fprintf(text, "\n==== %s: %s\n\n%s", module, entry.Name(), notice)
		}
	}
	return os.WriteFile(path, text.Bytes(), 0o644)
}
