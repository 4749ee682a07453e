package main

import (
	"testing"

	"ferry/internal/cli/clitest"
)

func TestHelp(t *testing.T) {
	if err := clitest.HelpProblems(program); err != nil {
		t.Error(err)
	}
}

func TestReference(t *testing.T) { clitest.CheckReference(t, program, "../../docs/commands.md") }
