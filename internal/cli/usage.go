package cli

import (
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ferry/internal/fault"
)

// checkUsage extends a check of the arguments to the flags, and words its findings for people.
func (p Program) checkUsage(checkArgs cobra.PositionalArgs) cobra.PositionalArgs {
	if checkArgs == nil {
		checkArgs = cobra.ArbitraryArgs
	}
	return func(cmd *cobra.Command, args []string) error {
		var missing []string
		if err := checkArgs(cmd, args); err != nil {
			if cmd.HasSubCommands() {
				return p.unknownCommand(cmd, args[0])
			}
			if required := requiredArguments(cmd); len(args) < len(required) {
				missing = required[len(args):]
			} else {
				return explainArguments(cmd, checkArgs, args, err)
			}
		}
		if missing = append(missing, missingFlags(cmd)...); len(missing) > 0 {
			return withExample(cmd, fault.Input("%s needs %s", cmd.Name(), strings.Join(missing, " and ")))
		}
		return explainFlagGroup(cmd, cmd.ValidateFlagGroups())
	}
}

// requiredArguments are the words of a command's Use up to its first flag or optional part.
func requiredArguments(cmd *cobra.Command) []string {
	words := strings.Fields(cmd.Use)[1:]
	if end := slices.IndexFunc(words, func(word string) bool { return word[0] == '-' || word[0] == '[' }); end >= 0 {
		return words[:end]
	}
	return words
}

func explainArguments(cmd *cobra.Command, checkArgs cobra.PositionalArgs, args []string, err error) error {
	for last, arg := range slices.Backward(args) {
		if checkArgs(cmd, args[:last]) == nil {
			return withExample(cmd, fault.Input("unexpected argument %q", arg))
		}
	}
	return withExample(cmd, fault.Input("%w", err))
}

func missingFlags(cmd *cobra.Command) (missing []string) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if _, required := flag.Annotations[cobra.BashCompOneRequiredFlag]; required && !flag.Changed {
			placeholder, _ := pflag.UnquoteUsage(flag)
			missing = append(missing, "--"+flag.Name+" "+placeholder)
		}
	})
	return missing
}

// flagGroup finds the flags in cobra's errors, which have no fields.
var flagGroup = regexp.MustCompile(`^(at least one of the|if any) flags in the group \[([^]]+)\] (?:is required|are set none)`)

func explainFlagGroup(cmd *cobra.Command, err error) error {
	if err == nil {
		return nil
	}
	switch parts := flagGroup.FindStringSubmatch(err.Error()); {
	case parts == nil:
		return withExample(cmd, fault.Input("%w", err))
	case parts[1] == "if any":
		return fault.Input("--%s exclude each other", strings.ReplaceAll(parts[2], " ", " and --")).Fix("choose one")
	default:
		return withExample(cmd, fault.Input("%s needs --%s", cmd.Name(), strings.ReplaceAll(parts[2], " ", " or --")))
	}
}

func withExample(cmd *cobra.Command, problem *fault.Error) error {
	example, _, _ := strings.Cut(strings.TrimSpace(cmd.Example), "\n")
	return problem.Fix("see '%s --help', or follow this example:\n%s", cmd.CommandPath(), foldExamples("    "+example))
}
