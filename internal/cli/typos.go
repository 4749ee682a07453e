package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ferry/internal/fault"
	"ferry/internal/tomlfile"
)

func (p Program) unknownCommand(parent *cobra.Command, name string) error {
	problem := fault.Input("unknown command %q", name)
	if slices.Contains(p.SiblingCommands, name) {
		return problem.Fix("it belongs to the other program: '%s %s'", p.Sibling, name)
	}
	likely := likelyName(name, commandNames(parent))
	for _, cmd := range parent.Commands() {
		if slices.Contains(cmd.SuggestFor, name) {
			likely = cmd.Name()
		}
	}
	switch {
	case name == "version" && !parent.HasParent():
		likely = "--version"
	case likely == "":
		return problem.Fix("'%s --help' lists the commands", parent.CommandPath())
	}
	return problem.Fix("did you mean '%s %s'?", parent.CommandPath(), likely)
}

func commandNames(parent *cobra.Command) (names []string) {
	for _, cmd := range parent.Commands() {
		if cmd.IsAvailableCommand() {
			names = append(names, cmd.Name())
		}
	}
	return names
}

func (p Program) explainFlag(cmd *cobra.Command, err error) error {
	if cmd.HasSubCommands() && cmd.Flags().NArg() > 0 {
		return p.unknownCommand(cmd, cmd.Flags().Arg(0))
	}
	if unknown, is := errors.AsType[*pflag.NotExistError](err); is {
		typed := unknown.GetSpecifiedName()
		if joined := unknown.GetSpecifiedShortnames(); joined != "" {
			typed, _, _ = strings.Cut(joined, "=") // as in -trust
		}
		var names []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
		if likely := likelyName(typed, names); likely != "" {
			return fault.Input("%w", err).Fix("did you mean --%s?", likely)
		}
	}
	return fault.Input("%w", err).Fix("see '%s --help'", cmd.CommandPath())
}

// likelyName returns the only name that begins with typed, or else the one that it misspells, or "".
func likelyName(typed string, names []string) string {
	begun := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasPrefix(name, typed) })
	if len(begun) == 1 {
		return begun[0]
	}
	if len(typed) < 3 { // too short to resemble anything
		return ""
	}
	// Two swapped letters count as two edits, which makes "stauts" as close to "start" as to "status".
	if i := slices.IndexFunc(names, func(name string) bool { return slices.Equal(letters(name), letters(typed)) }); i >= 0 {
		return names[i]
	}
	return tomlfile.Suggest(typed, names)
}

func letters(word string) []rune { return slices.Sorted(slices.Values([]rune(word))) }
