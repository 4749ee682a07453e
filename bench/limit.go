package main

import (
	"bufio"
	"io"
	"os"
	"time"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/errgroup"
)

// inflating times what no installer can leave out: decompressing the tarballs once for each host, on this machine's
// cores. It sends, checks and writes nothing.
func inflating(tarballs string, hosts int) float64 {
	started := time.Now()
	var group errgroup.Group
	for i := range hosts * len(archives) {
		group.Go(func() error {
			file, err := os.Open(tarballs + "/" + archives[i%len(archives)] + ".tar.gz")
			if err != nil {
				return err
			}
			defer file.Close()
			inflated, err := gzip.NewReader(bufio.NewReaderSize(file, 256<<10))
			if err == nil {
				_, err = io.Copy(io.Discard, inflated)
			}
			return err
		})
	}
	must(group.Wait())
	return time.Since(started).Seconds()
}
