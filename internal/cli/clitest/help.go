// Package clitest checks a program's help, and keeps its part of docs/commands.md.
package clitest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/shlex"
	"github.com/spf13/cobra"

	"ferry/internal/cli"
	"ferry/internal/term"
)

// HelpProblems reports each command whose help is too wide, or lacks an example, or has one that does not parse.
func HelpProblems(program cli.Program) error {
	var problems []error
	cli.Walk(program.Root(term.Discard()), func(cmd *cobra.Command) {
		if cmd.Hidden {
			return
		}
		cmd.InitDefaultHelpFlag()
		for _, problem := range append(checkExamples(program, cmd), checkWidth(program.Help(cmd))...) {
			problems = append(problems, fmt.Errorf("%s: %w", cmd.CommandPath(), problem))
		}
	})
	return errors.Join(problems...)
}

func checkWidth(help string) (problems []error) {
	for line := range strings.SplitSeq(help, "\n") {
		if len(line) > term.Columns {
			problems = append(problems, fmt.Errorf("too wide: %s", line))
		}
	}
	return problems
}

func checkExamples(program cli.Program, cmd *cobra.Command) (problems []error) {
	shown := false
	for line := range strings.SplitSeq(cmd.Example, "\n") {
		path, err := parse(program, line)
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", line, err))
		}
		shown = shown || strings.HasPrefix(path, cmd.CommandPath())
	}
	if !shown {
		problems = append(problems, errors.New("no example runs it"))
	}
	return problems
}

// parse returns the command that a line of shell would run, or "" if the line does not call the program.
func parse(program cli.Program, line string) (path string, err error) {
	words, err := shlex.Split(line)
	start := slices.Index(words, program.Name)
	if err != nil || start < 0 || start > 0 && words[start-1] != "|" {
		return "", err
	}
	words = words[start+1:]
	if end := slices.IndexFunc(words, func(word string) bool { return word == "|" || word == ">" }); end >= 0 {
		words = words[:end]
	}
	cmd, args, err := program.Root(term.Discard()).Find(words)
	if err == nil {
		err = cmd.ParseFlags(args)
	}
	if err == nil {
		err = cmd.ValidateArgs(cmd.Flags().Args())
	}
	if err == nil && cmd.PreRunE != nil {
		err = cmd.PreRunE(cmd, cmd.Flags().Args())
	}
	return cmd.CommandPath(), err
}
