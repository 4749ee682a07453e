package clitest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"ferry/internal/cli"
	"ferry/internal/term"
)

func TestFaultyHelpIsFound(t *testing.T) {
	for example, want := range map[string]string{
		"  tool run a":                          "<nil>",
		"":                                      "no example",
		"  tool run a --fast":                   "unknown flag",
		"  tool run":                            "needs FILE",
		"  tool run a b > out":                  `unexpected argument "b"`,
		"  tool run " + strings.Repeat("a", 80): "too wide",
	} {
		run := func(*term.UI) *cobra.Command {
			return &cobra.Command{Use: "run FILE", Example: example, Args: cobra.ExactArgs(1), Run: func(*cobra.Command, []string) {}}
		}
		program := cli.Program{Name: "tool", Example: "  tool run a", Groups: []cli.Group{{Title: "All", Commands: []cli.Constructor{run}}}}
		if got := fmt.Sprint(HelpProblems(program)); !strings.Contains(got, want) {
			t.Errorf("%q gave %s", example, got)
		}
	}
}
