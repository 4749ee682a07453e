// Command release wraps the programs that the Makefile has built in bin/. It runs at the top of the
// checkout, as 'make release' and 'make install'.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strconv"
	"time"
)

func main() {
	version := flag.String("version", "", "what 'git describe' calls this commit")
	nfpm := flag.String("nfpm", "", "the nfpm `program`")
	flag.Parse()
	if err := run(*version, *nfpm, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func run(version, nfpm string, args []string) error {
	seconds, err := strconv.ParseInt(os.Getenv("SOURCE_DATE_EPOCH"), 10, 64)
	if err != nil {
		return fmt.Errorf("SOURCE_DATE_EPOCH: %w", err)
	}
	scratch, err := os.MkdirTemp("", "ferry-release-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	switch {
	case len(args) > 2 && args[0] == "pack":
		return packer{out: args[1], scratch: scratch, version: version, date: time.Unix(seconds, 0).UTC(), nfpm: nfpm}.pack(args[2:])
	case len(args) == 2 && args[0] == "install":
		return install(args[1], scratch)
	}
	return errors.New("usage: release -version VERSION -nfpm PROGRAM pack FOLDER OS-ARCH... | release install PREFIX")
}
