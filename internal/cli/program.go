package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ferry/internal/term"
)

// Constructor builds one subcommand.
type Constructor func(*term.UI) *cobra.Command

// Program describes ferry-bundle or ferry-install.
type Program struct {
	Name, Short, Long string
	// Example is the main path, from nothing to the finished job.
	Example string
	// Groups are in the order of use, as are the commands in each.
	Groups []Group
	// Hidden commands are run by Ferry itself.
	Hidden    []Constructor
	Variables []Variable
	// Sibling is the other program, and SiblingCommands are those that people look for in this one.
	Sibling         string
	SiblingCommands []string
	// RedactsMessages masks recognizable secrets on standard error from the start, before any cluster is known.
	RedactsMessages bool
}

// Group is the commands for one task.
type Group struct {
	Title    string
	Commands []Constructor
}

// Variable is an environment variable that a program reads.
type Variable struct{ Name, Meaning string }

// The groups that both programs have. Their examples leave out the program's name.
var (
	AuditGroup = Group{"Examine a bundle", []Constructor{verifyCommand, inspectCommand, diffCommand, reportCommand, sbomCommand}}
	MediaGroup = Group{"Carry a bundle", []Constructor{repairCommand, mergeCommand, pushCommand}}
)

// SharedVariables are read by both programs.
var SharedVariables = []Variable{
	{passwordVariable, "the password for push --user"},
	{"TERM", "dumb gives progress as plain lines, as in a pipe"},
	{"NO_COLOR", "needs no setting: Ferry never writes colour"},
}

// Root builds the tree of commands.
func (p Program) Root(ui *term.UI) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use: p.Name, Short: p.Short, Long: p.Long, Example: p.Example, Version: versionAndCommit(),
		SilenceErrors: true, SilenceUsage: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	for _, group := range p.Groups {
		root.AddGroup(&cobra.Group{ID: group.Title, Title: group.Title})
		for _, construct := range group.Commands {
			cmd := construct(ui)
			cmd.GroupID = group.Title
			cmd.Example = strings.ReplaceAll("\n"+cmd.Example, "\n  "+cmd.Name()+" ", "\n  "+p.Name+" "+cmd.Name()+" ")[1:]
			root.AddCommand(cmd)
		}
	}
	for _, construct := range p.Hidden {
		cmd := construct(ui)
		cmd.Hidden = true
		root.AddCommand(cmd)
	}
	root.SetHelpCommand(p.helpCommand())
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) { _, _ = cmd.OutOrStdout().Write([]byte(p.Help(cmd))) })
	root.SetFlagErrorFunc(p.explainFlag)
	root.SetGlobalNormalizationFunc(outputIsOut)
	Walk(root, func(cmd *cobra.Command) {
		cmd.Long = unwrap(cmd.Long)
		completeFromPlaceholders(cmd)
		cmd.Args = p.checkUsage(cmd.Args)
	})
	return root
}

// Walk visits a command and all below it, hidden ones too.
func Walk(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, child := range cmd.Commands() {
		Walk(child, visit)
	}
}

// outputIsOut accepts both spellings of that flag.
func outputIsOut(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	if name == "output" {
		return "out"
	}
	return pflag.NormalizedName(name)
}
