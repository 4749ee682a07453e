//go:build manpages

package cli

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"ferry/internal/term"
)

// ManPages writes a release's man pages. Its build tag keeps a Markdown parser and a YAML library
// out of the programs that users get.
func (p Program) ManPages(*term.UI) *cobra.Command {
	return &cobra.Command{
		Use: "manpages FOLDER", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			root := cmd.Root()
			root.Use, root.DisableAutoGenTag = p.Name+" COMMAND [flags]", true
			// cobra reads Long as Markdown, so further sections go there.
			Walk(root, func(cmd *cobra.Command) {
				cmd.Long = escapeMarkdown(cmp.Or(cmd.Long, cmd.Short+".")) + takeOptions(cmd)
			})
			root.Long += p.overview(root)
			return doc.GenManTree(root, &doc.GenManHeader{Source: "Ferry", Manual: "Ferry Manual"}, args[0])
		},
	}
}

// takeOptions lists flags as --help does, and hides them from cobra, whose list has --key="" for --key KEY.
func takeOptions(cmd *cobra.Command) string {
	var rows [][]string
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		placeholder, usage := pflag.UnquoteUsage(flag)
		name := strings.TrimSpace("--" + flag.Name + " " + placeholder)
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, flag.DefValue) {
			usage += " (default " + flag.DefValue + ")"
		}
		if !flag.Hidden {
			rows = append(rows, []string{name, usage})
		}
		flag.Hidden = true
	})
	return manSection("Options", rows)
}

// overview is the rest of what a program's --help has.
func (p Program) overview(root *cobra.Command) (text string) {
	for _, group := range root.Groups() {
		var commands [][]string
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				commands = append(commands, []string{cmd.Name(), cmd.Short})
			}
		}
		text += manSection(group.Title, commands)
	}
	var variables [][]string
	for _, variable := range slices.Concat(p.Variables, SharedVariables) {
		variables = append(variables, []string{variable.Name, variable.Meaning})
	}
	files := [][]string{{"PREFIX/share/doc/" + p.Name + "/README.md", "the start of the manual; an archive has it at its top"}}
	return text + manSection("Environment", variables) + manSection("Exit status", ExitCodes()) + manSection("Files", files)
}

// manSection is Markdown for a list of terms, each with its meaning.
func manSection(title string, rows [][]string) string {
	text := "\n\n# " + strings.ToUpper(title)
	for _, row := range rows {
		text += fmt.Sprintf("\n\n**%s**\n: %s", row[0], escapeMarkdown(row[1]))
	}
	return text
}

var markup = regexp.MustCompile(`[\\*_<\[]`)

func escapeMarkdown(text string) string { return markup.ReplaceAllString(text, `\$0`) }
