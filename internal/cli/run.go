// Package cli runs a command tree and holds the commands that both programs offer.
package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"ferry/internal/fault"
	"ferry/internal/interrupt"
	"ferry/internal/term"
)

const afterInterrupt = "after-interrupt"

// Run executes the process's arguments and returns its exit code. An interrupt cancels the
// command's context; a second one ends the process.
func Run(program Program) int {
	interrupts := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		interrupts = append(interrupts, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), interrupts...)
	defer stop()
	context.AfterFunc(ctx, stop)

	ui := term.New(os.Stdout, os.Stderr)
	ui.Program, ui.Interrupted = program.Name, ctx.Done()
	if program.RedactsMessages {
		ui.RedactSecrets()
	}
	root := program.Root(ui)
	root.SetIn(interrupt.Waiting(ctx, os.Stdin))
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && interrupt.Caused(ctx) {
		err = fault.New(fault.CodeInterrupted, "interrupted").Fix("%s", cmd.Annotations[afterInterrupt])
	}
	if ui.Close(); err != nil {
		ui.Notef("%s: %v", program.Name, err)
	}
	return int(fault.CodeOf(err))
}

// AfterInterrupt gives the annotations of a command that has advice for someone who pressed Ctrl-C.
func AfterInterrupt(advice string) map[string]string {
	return map[string]string{afterInterrupt: advice}
}

// JSONFlag adds --json.
func JSONFlag(cmd *cobra.Command, wanted *bool) {
	cmd.Flags().BoolVar(wanted, "json", false, "print the result as JSON")
}
