//go:build !linux

package outfile

import "os"

// startWriting leaves the timing to the system.
func startWriting(*os.File, int64, int64) {}

// Release leaves the cache to the system.
func Release(*os.File, int64) {}
