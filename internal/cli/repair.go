package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ferry/internal/term"
	"ferry/verify"
)

type repairOptions struct {
	policy verify.Policy
	output string
	json   bool
}

type repairReport struct {
	verdict
	Restored int64 `json:"restored"`
}

func repairCommand(ui *term.UI) *cobra.Command {
	var options repairOptions
	cmd := &cobra.Command{
		Use:   "repair BUNDLE --trust FILE -o FIXED.tar",
		Short: "Write a sound copy of a damaged bundle, from its parity file",
		Long: "Restore changed bytes, unreadable sectors, a lost tail or a lost part from NAME.tar.parity,\n" +
			"then verify the copy. BUNDLE is only read. Damage past the budget gives exit code 3.",
		Example: "  repair /media/disc/analytics.tar --trust allowed_signers -o analytics.tar",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return runRepair(cmd.Context(), ui, args[0], options) },
	}
	TrustFlags(cmd, &options.policy)
	cmd.Flags().StringVarP(&options.output, "out", "o", "", "write the sound copy to `FILE`")
	JSONFlag(cmd, &options.json)
	_ = cmd.MarkFlagRequired("out")
	return cmd
}

func runRepair(ctx context.Context, ui *term.UI, path string, options repairOptions) error {
	if err := checkBundleOutput(options.output, options.policy, path); err != nil {
		return err
	}
	result, restored, err := verify.Repair(ctx, path, options.output, options.policy, ui)
	if err != nil {
		return err
	}
	report := repairReport{newVerdict(result), restored}
	if options.json {
		return ui.JSON(report)
	}
	ui.Table(append(report.rows(), []string{"Restored", term.Bytes(restored)}, []string{"Written to", options.output}))
	ui.Printf("Verified: every byte of the copy is as it was signed.")
	SuggestApply(ui, options.output, options.policy)
	return nil
}
