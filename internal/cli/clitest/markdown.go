package clitest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ferry/internal/cli"
	"ferry/internal/term"
)

const (
	bothPrograms = "Both programs"
	// commonFrom is how many commands of a section must share a flag for it to be explained only once.
	commonFrom = 3
)

// describeProgram returns the section for the program's own commands, and the one for those that both have.
func describeProgram(program cli.Program) (own, shared string) {
	both := cli.Program{Name: "ferry-install", Groups: []cli.Group{cli.AuditGroup, cli.MediaGroup, {Title: "Shell", Commands: []cli.Constructor{cli.Completion}}}}
	sharedCommands := visibleCommands(both)
	ownCommands := slices.DeleteFunc(visibleCommands(program), func(cmd *cobra.Command) bool {
		return slices.ContainsFunc(sharedCommands, func(other *cobra.Command) bool { return name(other) == name(cmd) })
	})
	return "\n" + prose(ownCommands[0].Root().Long) + shell(program.Example) + describeSection(ownCommands, program.Variables),
		"\nThe examples work with `ferry-bundle` as well.\n" + describeSection(sharedCommands, cli.SharedVariables)
}

func visibleCommands(program cli.Program) (commands []*cobra.Command) {
	cli.Walk(program.Root(term.Discard()), func(cmd *cobra.Command) {
		if cmd.HasParent() && !cmd.Hidden {
			commands = append(commands, cmd)
		}
	})
	return commands
}

func describeSection(commands []*cobra.Command, variables []cli.Variable) string {
	uses := map[flagRow]int{}
	var common, environment [][]string
	for _, cmd := range commands {
		for _, row := range flagRows(cmd) {
			if uses[row]++; uses[row] == commonFrom {
				common = append(common, []string{row.syntax, row.meaning})
			}
		}
	}
	for _, variable := range variables {
		environment = append(environment, []string{"`" + variable.Name + "`", variable.Meaning})
	}
	text := table([]string{"Variable", "Meaning"}, environment) + table([]string{"Common flag", "Meaning"}, common)
	for _, cmd := range commands {
		text += describeCommand(cmd, uses)
	}
	return text
}

func describeCommand(cmd *cobra.Command, uses map[flagRow]int) string {
	usage := strings.TrimSuffix(name(cmd), cmd.Name()) + cmd.Use
	text := fmt.Sprintf("\n### `%s`\n\n%s%s", usage, prose(cmp.Or(cmd.Long, cmd.Short+".")), shell(cmd.Example))
	var own, common []string
	for _, row := range flagRows(cmd) {
		if uses[row] >= commonFrom {
			common = append(common, "`--"+row.name+"`")
		} else {
			own = append(own, fmt.Sprintf("- %s: %s\n", row.syntax, row.meaning))
		}
	}
	if len(common) > 0 {
		own = append(own, "- Common flags: "+strings.Join(common, ", ")+"\n")
	}
	if len(own) > 0 {
		text += "\n" + strings.Join(own, "")
	}
	return text
}

// name includes the parent of a command such as catalog backup.
func name(cmd *cobra.Command) string {
	return strings.TrimPrefix(cmd.CommandPath(), cmd.Root().Name()+" ")
}

type flagRow struct{ name, syntax, meaning string }

func flagRows(cmd *cobra.Command) (rows []flagRow) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		placeholder, meaning := pflag.UnquoteUsage(flag)
		syntax := "`" + strings.TrimSpace("--"+flag.Name+" "+placeholder) + "`"
		if flag.Shorthand != "" {
			syntax = "`-" + flag.Shorthand + "`, " + syntax
		}
		if placeholder != "" && flag.DefValue != "" && flag.DefValue != "[]" {
			meaning += " (default " + flag.DefValue + ")"
		}
		rows = append(rows, flagRow{flag.Name, syntax, meaning})
	})
	return rows
}

func prose(text string) string {
	const pageWidth = 120
	var filled string
	for line := range strings.SplitSeq(text, "\n") {
		filled += term.Fill(line, pageWidth, 0) + "\n"
	}
	return filled
}

func shell(examples string) string {
	return "\n```sh" + strings.ReplaceAll("\n"+examples, "\n  ", "\n") + "\n```\n"
}

func table(header []string, rows [][]string) string {
	text := "\n| " + strings.Join(header, " | ") + " |\n|---|---|\n"
	for _, row := range rows {
		text += "| " + strings.Join(row, " | ") + " |\n"
	}
	return text
}
