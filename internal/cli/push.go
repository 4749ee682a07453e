package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"ferry/internal/fault"
	"ferry/internal/push"
	"ferry/internal/term"
	"ferry/verify"
)

const passwordVariable = "FERRY_REGISTRY_PASSWORD"

type pushOptions struct {
	push.Options
	policy verify.Policy
	json   bool
}

type pushReport struct {
	identity
	Pushed []push.Pushed `json:"pushed"`
}

func pushCommand(ui *term.UI) *cobra.Command {
	var options pushOptions
	cmd := &cobra.Command{
		Use:   "push BUNDLE REGISTRY[/PREFIX] --trust FILE",
		Short: "Verify a bundle, then copy it and its images to a registry",
		Long: "Verify a bundle, then push it as PREFIX/NAME:VERSION and each image as PREFIX/PATH:TAG.\n" +
			"Blobs that the registry has are not sent again. Write http://REGISTRY for one without TLS.",
		Example: "  push analytics.tar registry.example.org/data --trust allowed_signers\n" +
			"  push analytics.tar registry.example.org:5000 --trust allowed_signers --user ops --ca site-ca.pem",
		Args:        cobra.ExactArgs(2),
		Annotations: AfterInterrupt("run it again; what the registry has is not sent twice"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return runPush(cmd.Context(), ui, args[0], args[1], options)
		},
	}
	TrustFlags(cmd, &options.policy)
	flags := cmd.Flags()
	flags.StringVar(&options.User, "user", "", "log in as `NAME`, with the password from "+passwordVariable+" or the terminal")
	flags.StringVar(&options.CAFile, "ca", "", "a PEM `FILE` with the authority of the registry's certificate")
	JSONFlag(cmd, &options.json)
	return cmd
}

func runPush(ctx context.Context, ui *term.UI, path, address string, options pushOptions) (err error) {
	if options.To, err = push.ParseDestination(address); err != nil {
		return err
	}
	if options.Password = os.Getenv(passwordVariable); options.User != "" && options.Password == "" {
		options.Password, err = ui.Secret("Registry password for " + options.User)
		if errors.Is(err, term.ErrNobodyToAsk) {
			return fault.Input("--user needs a password, and %w", err).Fix("set %s", passwordVariable)
		} else if err != nil {
			return err
		}
	}
	result, err := verify.Bundle(ctx, path, options.policy, ui)
	if err != nil {
		return err
	}
	defer func() { _ = result.Bundle.Close() }()
	report := pushReport{identity: identify(result.Bundle)}
	if report.Pushed, err = push.Bundle(ctx, result.Bundle, options.Options, ui); err != nil {
		return err
	}
	if options.json {
		return ui.JSON(report)
	}
	rows := [][]string{{"PUSHED", "AS", "DIGEST"}}
	for _, pushed := range report.Pushed {
		rows = append(rows, []string{pushed.What, pushed.Reference, pushed.Digest})
	}
	ui.Table(rows)
	ui.Next("", "skopeo", "inspect", "--raw", "docker://"+report.Pushed[len(report.Pushed)-1].Reference)
	return nil
}
