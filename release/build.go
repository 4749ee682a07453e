package main

import (
	"path/filepath"
	"slices"
)

// build is a kit with its programs for one platform.
type build struct {
	kit
	// programs are the product's own and those that it carries.
	programs     []file
	goos, goarch string
}

// with completes a kit with a program from bin/.
func (k kit) with(program, goos, goarch string) (build, error) {
	b := build{kit: k, goos: goos, goarch: goarch}
	for _, name := range append([]string{program}, k.carries...) {
		b.programs = append(b.programs, file{path: name, source: filepath.Join("bin", name), executable: true})
	}
	b.programs[0].path = k.name
	if goos == "windows" {
		b.programs[0].path += ".exe"
	}
	notices := file{path: "THIRD-PARTY-LICENSES", source: filepath.Join(k.dir, program+".notices")}
	b.manual = append(slices.Clone(k.manual), notices)
	return b, writeNotices(notices.source, b.programs)
}
