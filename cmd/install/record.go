package main

import (
	"context"
	"fmt"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ferry/internal/cli"
	"ferry/internal/fleet"
	"ferry/internal/trail"
	"ferry/verify"
)

// recordFlags put a command on the audit trail.
type recordFlags struct {
	reason string
	cmd    *cobra.Command
}

func (r *recordFlags) addTo(cmd *cobra.Command) {
	r.cmd = cmd
	cmd.Flags().Func("reason", "the `TEXT` that the audit trail gives as the reason, such as a ticket", func(text string) error {
		if r.reason = text; utf8.RuneCountInString(text) > trail.MaxReason {
			return fmt.Errorf("it is longer than %d characters", trail.MaxReason)
		}
		return nil
	})
}

// record runs work, which must take the fleet's lock before it changes anything, and returns its error.
// work lists only real changes, also when it fails. verified may be nil.
func (r *recordFlags) record(ctx context.Context, f *fleet.Fleet, verified *verify.Result, work func() (changes []string, err error)) error {
	line := append([]string{r.cmd.Name()}, r.cmd.Flags().Args()...)
	r.cmd.Flags().Visit(func(flag *pflag.Flag) {
		switch value := flag.Value.String(); {
		case flag.Name == "reason":
		case value == flag.NoOptDefVal && value != "":
			line = append(line, "--"+flag.Name)
		default:
			line = append(line, "--"+flag.Name+"="+value)
		}
	})
	return trail.Record(ctx, f, trail.Request{Line: line, Version: cli.Version, Reason: r.reason, Verified: verified}, work)
}
