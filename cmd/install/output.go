package main

import (
	"github.com/spf13/cobra"

	"ferry/internal/outfile"
)

// checkOutputFirst makes cmd refuse an output path before it verifies a bundle or contacts a host. An empty path is not checked.
func checkOutputFirst(cmd *cobra.Command, path *string, kind outfile.Kind) {
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if *path == "" {
			return nil
		}
		return kind.CheckReplace(*path)
	}
}
