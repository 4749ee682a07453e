package cli

import (
	"slices"
	"strconv"

	"ferry/internal/term"
	"ferry/verify"
)

// WithPolicy adds to a suggested command the flags that gave the user's policy.
func WithPolicy(policy verify.Policy, command ...string) []string {
	command = slices.Clone(command)
	if policy.Signers != "" {
		command = append(command, "--trust", policy.Signers)
	}
	if policy.Threshold > 1 {
		command = append(command, "--threshold", strconv.Itoa(policy.Threshold))
	}
	if policy.Revoked != "" {
		command = append(command, "--revoked", policy.Revoked)
	}
	for _, folder := range policy.Folders {
		command = append(command, "--parts", folder)
	}
	return command
}

// SuggestVerify is for a command that was given no trust file.
func SuggestVerify(ui *term.UI, bundle string, folders []string) {
	ui.Next("", WithPolicy(verify.Policy{Signers: verify.UsualTrustFile, Folders: folders}, ui.Program, "verify", bundle)...)
}

// SuggestApply follows a command that found a bundle sound.
func SuggestApply(ui *term.UI, bundle string, policy verify.Policy) {
	const installer = "ferry-install"
	when := "inside"
	if ui.Program == installer {
		when = "to install it"
	}
	ui.Next(when, WithPolicy(policy, installer, "apply", bundle)...)
}
