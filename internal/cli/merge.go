package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ferry/internal/archive"
	"ferry/internal/fault"
	"ferry/internal/term"
	"ferry/verify"
)

type mergeOptions struct {
	policy verify.Policy
	output string
	json   bool
}

func mergeCommand(ui *term.UI) *cobra.Command {
	var options mergeOptions
	cmd := &cobra.Command{
		Use:   "merge BASE DELTA --trust FILE -o FULL.tar",
		Short: "Make a full bundle from a delta and its base",
		Long: "Verify DELTA, and fill in what it leaves out from BASE. The result has the delta's signatures\n" +
			"and is, byte for byte, the bundle that a build without --since gives.",
		Example: "  merge january.tar february-delta.tar --trust allowed_signers -o february.tar",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return runMerge(cmd.Context(), ui, args[0], args[1], options)
		},
	}
	TrustFlags(cmd, &options.policy)
	cmd.Flags().StringVarP(&options.output, "out", "o", "", "write the full bundle to `FILE`")
	JSONFlag(cmd, &options.json)
	_ = cmd.MarkFlagRequired("out")
	return cmd
}

func runMerge(ctx context.Context, ui *term.UI, basePath, deltaPath string, options mergeOptions) error {
	if err := checkBundleOutput(options.output, options.policy, basePath, deltaPath); err != nil {
		return err
	}
	base, err := archive.Open(basePath, options.policy.Folders...)
	if err != nil {
		return err
	}
	defer func() { _ = base.Close() }()
	result, err := verify.Bundle(ctx, deltaPath, options.policy, ui)
	if err != nil {
		return err
	}
	defer func() { _ = result.Bundle.Close() }()
	if result.Bundle.Delta == nil {
		return fault.Input("%s is a full bundle, not a delta", deltaPath).Fix("name the base first and the delta second")
	}
	report := newVerdict(result)
	report.Base = nil
	if report.Size, err = result.Bundle.Merge(ctx, options.output, base, ui); err != nil {
		return err
	}
	if options.json {
		return ui.JSON(report)
	}
	ui.Table(append(report.rows(), []string{"Written to", options.output}))
	SuggestApply(ui, options.output, options.policy)
	return nil
}
