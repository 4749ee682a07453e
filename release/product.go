package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// product is one of Ferry's two programs.
type product struct {
	name, source, description string
	linuxOnly                 bool
	// carries names the files of bin/ that the program looks for beside itself.
	carries []string
}

var products = []product{
	{
		name: "ferry-bundle", source: "./cmd/bundle", carries: []string{"ferry-install-linux-amd64", "ferry-install-linux-arm64"},
		description: "Packs Spark, Hadoop and their libraries into a signed bundle\n" +
			"The half of Ferry that runs on the connected side of an air gap.",
	},
	{
		name: "ferry-install", source: "./cmd/install", linuxOnly: true,
		description: "Installs a signed bundle as a Spark and HDFS cluster\n" +
			"The half of Ferry that runs inside an air gap.",
	},
}

func (p product) runsOn(goos string) bool { return goos == "linux" || !p.linuxOnly }

// kit is a product with the files that go with it on every platform.
type kit struct {
	product
	manual, manPages []file
	// dir holds the generated files.
	dir string
}

// prepare gathers a product's kit. A build of the program for this machine writes the generated part, under scratch.
func (p product) prepare(scratch string) (kit, error) {
	k := kit{product: p, dir: filepath.Join(scratch, p.name)}
	program := filepath.Join(k.dir, p.name)
	if _, err := output("go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-tags=manpages", "-o", program, p.source); err != nil {
		return k, err
	}
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		script, err := output(program, "completion", shell)
		if err := errors.Join(err, os.WriteFile(filepath.Join(k.dir, shell), []byte(script+"\n"), 0o644)); err != nil {
			return k, err
		}
	}
	if _, err := output(program, "manpages", k.dir); err != nil {
		return k, err
	}
	pages, err := fs.Glob(os.DirFS(k.dir), "*.1")
	if err != nil {
		return k, err
	}
	for _, page := range pages {
		k.manPages = append(k.manPages, file{path: "man1/" + page, source: filepath.Join(k.dir, page)})
	}
	k.manual, err = manual()
	return k, err
}

// output runs a tool and returns what it printed.
func output(tool string, args ...string) (string, error) {
	cmd := exec.Command(tool, args...)
	cmd.Stderr = os.Stderr
	text, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", cmd, err)
	}
	return strings.TrimSpace(string(text)), nil
}
