package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"ferry/internal/changes"
	"ferry/internal/term"
	"ferry/verify"
)

type diffReport struct {
	Earlier changes.Side `json:"earlier"`
	Later   changes.Side `json:"later"`
	// Verified is always false, as in inspect.
	Verified bool `json:"verified"`
	changes.Comparison
}

func diffCommand(ui *term.UI) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "List the packages that changed between two bundles or locks",
		Long: "Compare two bundles by their indexes, without verifying them. Either may be a delta or a lock.\n" +
			"The exit code is 0 whether or not they differ.",
		Example: "  diff analytics-2026.tar analytics-2027.tar\n  diff analytics-2026.tar bundle.lock --json",
		Args:    cobra.ExactArgs(2),
		RunE:    func(_ *cobra.Command, args []string) error { return runDiff(ui, args[0], args[1], asJSON) },
	}
	JSONFlag(cmd, &asJSON)
	return cmd
}

const notVerified = "Not verified: diff reads only the indexes."

func runDiff(ui *term.UI, earlierPath, laterPath string, asJSON bool) error {
	earlier, earlierErr := changes.Read(earlierPath)
	later, laterErr := changes.Read(laterPath)
	if err := errors.Join(earlierErr, laterErr); err != nil {
		return err
	}
	report := diffReport{Earlier: earlier, Later: later, Comparison: changes.Compare(earlier.Release, later.Release)}
	if asJSON {
		ui.Notef(notVerified)
		return ui.JSON(report)
	}
	report.print(ui)
	if later.Root == "" {
		ui.Next("to pack only these changes", "ferry-bundle", "build", "--key", "KEY", "-o", "update.tar", "--since", earlierPath)
		return nil
	}
	ui.Notef(notVerified)
	ui.Next("", ui.Program, "report", laterPath, "--trust", verify.UsualTrustFile, "--since", earlierPath)
	return nil
}

func (r diffReport) print(ui *term.UI) {
	ui.Table([][]string{{"From", r.Earlier.String()}, {"To", r.Later.String()}})
	rows := [][]string{{}, {"CHANGE", "KIND", "NAME", "VERSION"}}
	for _, change := range r.Changes {
		versions := change.Versions()
		if change.Note != "" {
			versions = strings.TrimSpace(versions + " (" + change.Note + ")")
		}
		rows = append(rows, []string{string(change.Action), string(change.Kind), change.Name, versions})
	}
	if len(r.Changes) > 0 {
		ui.Table(rows)
	}
	ui.Printf("\n%s; %s of new files.", r.Summary(), term.Bytes(r.NewBytes))
}
