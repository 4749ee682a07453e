// Package helpertest lets a test program serve as the agent.
package helpertest

import (
	"context"
	"os"
	"testing"

	"ferry/internal/helper"
)

// Main is a TestMain that serves the protocol if the program was started as the agent, and otherwise runs the tests.
func Main(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == helper.Command {
		_ = helper.Serve(context.Background(), os.Stdin, os.Stdout)
		return
	}
	m.Run()
}
