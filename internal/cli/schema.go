package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"ferry/internal/term"
	"ferry/schemas"
)

// Schema returns the command that prints a program's schema.
func Schema(program string, schema schemas.Schema) Constructor {
	return func(ui *term.UI) *cobra.Command {
		cmd := &cobra.Command{
			Use:   "schema",
			Short: fmt.Sprintf("Print the JSON schema of %s.toml, for editors", schema.Name),
			Long: fmt.Sprintf("Print the JSON schema of %s.toml. With it, an editor completes, explains\n"+
				"and checks the file without a network. init sets this up for a new file.", schema.Name),
			Example: fmt.Sprintf("  %s schema > %s", program, schema.File()),
			Args:    cobra.NoArgs,
			RunE: func(*cobra.Command, []string) error {
				_, err := io.WriteString(ui.Out, schema.JSON)
				ui.Notef("Next: keep it beside %s.toml, and start that with the line\n  %s", schema.Name, schema.Directive())
				return err
			},
		}
		cmd.Flags().Bool("json", false, "print the result as JSON, as it always is")
		return cmd
	}
}
