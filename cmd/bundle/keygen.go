package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"ferry/internal/cli"
	"ferry/internal/fault"
	"ferry/internal/term"
	"ferry/manifest"
	"ferry/verify"
)

type keygenOptions struct {
	verify.KeyRequest
	protect, json bool
}

func keygenCommand(ui *term.UI) *cobra.Command {
	var options keygenOptions
	cmd := &cobra.Command{
		Use:   "keygen --out KEY",
		Short: "Make a signing key, and the trust file that checks its bundles",
		Long: "Write KEY and KEY.pub, add the key to the allowed_signers file beside them, and put\n" +
			"check-bundle.sh there, which checks a bundle without Ferry. No key is ever replaced.",
		Example: "  ferry-bundle keygen --out signing-key\n  ferry-bundle keygen --out signing-key --name builder@example.org --protect",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return runKeygen(ui, options) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&options.Path, "out", "o", "", "write the private key to `KEY`")
	flags.StringVar(&options.Name, "name", "", "the signer's `NAME` in allowed_signers; keys with one name count as one person")
	flags.StringVar(&options.Type, "type", "ed25519", "the key's `TYPE`: ed25519, ecdsa or rsa")
	flags.BoolVar(&options.protect, "protect", false, "encrypt the key with a passphrase, asked for or taken from "+verify.PassphraseVariable)
	cli.JSONFlag(cmd, &options.json)
	cli.CompleteWith(cmd, "type", "ed25519", "ecdsa", "rsa")
	_ = cmd.MarkFlagRequired("out")
	return cmd
}

func runKeygen(ui *term.UI, options keygenOptions) (err error) {
	if options.protect {
		if options.Passphrase, err = newPassphrase(ui); err != nil {
			return err
		}
	}
	key, err := verify.GenerateKey(options.KeyRequest)
	if err != nil {
		return err
	}
	if options.json {
		return ui.JSON(key)
	}
	ui.Table([][]string{
		{"Signer", key.Name + " " + key.Fingerprint},
		{"Private key", key.Private + " (keep it secret)"},
		{"Trust file", key.Trust},
		{"Recipe", key.Recipe},
	})
	ui.Notef("Take the trust file and the recipe inside apart from any bundle.")
	if len(key.AlsoTrusted) > 0 {
		ui.Notef("%s still trusts:\n  %s\nIf one of these keys is lost, end its use there and inside: see \"If the key is lost\" in the guide to preparing media.",
			key.Trust, strings.Join(key.AlsoTrusted, "\n  "))
	}
	if m, err := manifest.Load(defaultManifest); err == nil {
		suggestBuild(ui, m, key.Private)
	} else {
		ui.Next("with a "+defaultManifest, ui.Program, "build", "--key", key.Private, "-o", "NAME.tar")
	}
	return nil
}

func newPassphrase(ui *term.UI) (string, error) {
	if passphrase := os.Getenv(verify.PassphraseVariable); passphrase != "" {
		return passphrase, nil
	}
	passphrase, err := ui.Secret("New passphrase")
	if err != nil {
		return "", fault.Input("--protect needs a passphrase: %w", err).Fix("set %s", verify.PassphraseVariable)
	}
	again, err := ui.Secret("The same again")
	if err != nil || passphrase == "" || again != passphrase {
		return "", fault.Input("the passphrases are empty or differ").Fix("try again")
	}
	return passphrase, nil
}
