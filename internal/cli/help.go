package cli

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"ferry/internal/fault"
	"ferry/internal/term"
)

// ExitCodes gives each exit code and its meaning, as rows of a table.
func ExitCodes() [][]string {
	row := func(code fault.Code, meaning string) []string { return []string{strconv.Itoa(int(code)), meaning} }
	return [][]string{
		row(fault.CodeOK, "done"),
		row(fault.CodeFailed, "failed"),
		row(fault.CodeInput, "bad usage or a bad input file"),
		row(fault.CodeUntrusted, "the bundle is not trusted, or is damaged"),
		row(fault.CodeCheck, "a host failed a check, or its files or audit trail were altered"),
		row(fault.CodeInterrupted, "interrupted"),
	}
}

// Help is what --help prints. The examples come last, where a small terminal still shows them.
func (p Program) Help(cmd *cobra.Command) string {
	var text strings.Builder
	for line := range strings.SplitSeq(cmp.Or(cmd.Long, cmd.Short+"."), "\n") {
		text.WriteString(term.Fill(line, term.Columns, 0) + "\n")
	}
	section := func(title, body string) {
		if body != "" {
			text.WriteString("\n" + title + ":\n" + strings.TrimRight(body, "\n") + "\n")
		}
	}
	if cmd.HasParent() {
		section("Usage", term.Wrap("  "+cmd.UseLine(), term.Columns))
		section("Commands", listCommands(cmd, ""))
		section("Flags", cmd.LocalFlags().FlagUsagesWrapped(term.Columns))
		section("Examples", foldExamples(cmd.Example))
		return text.String()
	}
	section("Usage", "  "+p.Name+" COMMAND [flags]\n  "+p.Name+" COMMAND --help\n  "+p.Name+" --version")
	for _, group := range cmd.Groups() {
		section(group.Title, listCommands(cmd, group.ID))
	}
	var variables [][]string
	for _, v := range slices.Concat(p.Variables, SharedVariables) {
		variables = append(variables, []string{v.Name, v.Meaning})
	}
	section("Environment", indentedTable(variables))
	section("Exit codes", indentedTable(ExitCodes()))
	section("From start to finish", foldExamples(cmd.Example))
	return text.String()
}

func listCommands(parent *cobra.Command, group string) string {
	var rows [][]string
	for _, cmd := range parent.Commands() {
		if cmd.GroupID == group && cmd.IsAvailableCommand() {
			rows = append(rows, []string{fmt.Sprintf("%-10s", cmd.Name()), cmd.Short})
		}
	}
	return indentedTable(rows)
}

func indentedTable(rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	return "  " + strings.ReplaceAll(term.Tabulate(rows, term.Columns-2), "\n", "\n  ")
}

func foldExamples(examples string) string {
	lines := strings.Split(examples, "\n")
	for i, line := range lines {
		lines[i] = term.FoldCommand(line, term.Columns)
	}
	return strings.Join(lines, "\n")
}

var sourceBreak = regexp.MustCompile(`(\S)\n(\S)`)

// unwrap joins the lines of each paragraph, which were broken only to suit the source.
func unwrap(text string) string { return sourceBreak.ReplaceAllString(text, "$1 $2") }

// helpCommand differs from cobra's own in that an unknown topic is an error.
func (p Program) helpCommand() *cobra.Command {
	return &cobra.Command{
		Use: "help [COMMAND]", Short: "Show the help of a command", Example: "  " + p.Name + " help verify",
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
			return commandNames(cmd.Root()), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			topic, rest, err := cmd.Root().Find(args)
			if err != nil {
				return err
			}
			if len(rest) > 0 && topic.HasSubCommands() {
				return p.unknownCommand(topic, rest[0])
			}
			topic.InitDefaultHelpFlag()
			return topic.Help()
		},
	}
}
