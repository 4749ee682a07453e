package cli

import (
	"regexp"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ferry/internal/fault"
	"ferry/internal/term"
	"ferry/internal/tomlfile"
)

// Completion prints a script that makes a shell complete the program's commands.
func Completion(ui *term.UI) *cobra.Command {
	shells := []string{"bash", "zsh", "fish", "powershell"}
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print a script that completes commands in your shell",
		Long: "Print a script that completes commands, flags, files and hosts. SHELL is bash, zsh, fish or\n" +
			"powershell. The one for bash needs the bash-completion package.",
		Example:   "  completion bash > completion.bash",
		Args:      cobra.ExactArgs(1),
		ValidArgs: shells,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root := cmd.Root(); args[0] {
			case "bash":
				return root.GenBashCompletionV2(ui.Out, true)
			case "zsh":
				return root.GenZshCompletion(ui.Out)
			case "fish":
				return root.GenFishCompletion(ui.Out, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(ui.Out)
			}
			return fault.Input("unknown shell %q", args[0]).Fix("%s", tomlfile.Hint(args[0], shells))
		},
	}
}

// CompleteWith offers a flag's usual values.
func CompleteWith(cmd *cobra.Command, flag string, values ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

var (
	filePlaceholder = regexp.MustCompile(`\b(FILE|KEY|HOST_LIST|BUNDLE|BASE|OLD)\b`)
	flagWithValue   = regexp.MustCompile(`-[\w-]+ [A-Z]+`)
)

// completeFromPlaceholders offers files and folders only where the help asks for one. What a command has chosen itself stays.
func completeFromPlaceholders(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		switch placeholder, _ := pflag.UnquoteUsage(flag); {
		case placeholder == "DIR" || placeholder == "FOLDER":
			_ = cmd.MarkFlagDirname(flag.Name)
		case placeholder != "" && !filePlaceholder.MatchString(placeholder):
			CompleteWith(cmd, flag.Name)
		}
	})
	if cmd.ValidArgsFunction == nil && cmd.ValidArgs == nil && !filePlaceholder.MatchString(flagWithValue.ReplaceAllString(cmd.Use, "")) {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
}
