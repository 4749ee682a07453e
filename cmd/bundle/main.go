// Command ferry-bundle resolves, downloads and signs a bundle on the connected side of an air gap.
package main

import (
	"os"

	"ferry/internal/cli"
	"ferry/verify"
)

var program = cli.Program{
	Name:  "ferry-bundle",
	Short: "Pack Spark, Hadoop and their libraries into a signed bundle",
	Long: "Pack a JDK, Spark, Hadoop, Python wheels and Maven packages into one signed tar, on a machine\n" +
		"that can download them. Inside the air gap, ferry-install turns that tar into a cluster.",
	Example: "  ferry-bundle init                       # then edit bundle.toml\n" +
		"  ferry-bundle keygen --out signing-key   # once; also writes allowed_signers\n" +
		"  ferry-bundle build --key signing-key -o analytics.tar\n" +
		"  ferry-bundle rehearse analytics.tar --trust allowed_signers",
	Groups: []cli.Group{
		{Title: "Make a bundle", Commands: []cli.Constructor{initCommand, keygenCommand, lockCommand, buildCommand, rehearseCommand, signCommand}},
		cli.AuditGroup,
		cli.MediaGroup,
		{Title: "Set up your tools", Commands: []cli.Constructor{schemaCommand, cli.Completion}},
	},
	Hidden: []cli.Constructor{enterSandboxCommand},
	Variables: []cli.Variable{
		{Name: "FERRY_CACHE", Meaning: "the folder for downloads"},
		{Name: verify.PassphraseVariable, Meaning: "the signing key's passphrase"},
		{Name: "TMPDIR", Meaning: "where rehearse unpacks, in place of /var/tmp"},
	},
	Sibling:         "ferry-install",
	SiblingCommands: []string{"check", "plan", "apply", "smoke", "status", "rollback", "audit"},
}

func main() { os.Exit(cli.Run(program)) }
