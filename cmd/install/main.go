// Command ferry-install turns a signed bundle into a running cluster inside an air gap.
package main

import (
	"os"

	"ferry/internal/cli"
)

const programName = "ferry-install"

var program = cli.Program{
	Name:  programName,
	Short: "Install a signed bundle as a Spark and HDFS cluster",
	Long: "Install a bundle from ferry-bundle as a Spark and HDFS cluster, over SSH and with no way out of\n" +
		"the network. The hosts are listed in cluster.toml; --local uses this machine alone.",
	Example: "  ferry-install init hosts.txt   # then look over cluster.toml\n" +
		"  ferry-install check analytics.tar --trust allowed_signers\n" +
		"  ferry-install apply analytics.tar --trust allowed_signers\n" +
		"  ferry-install status",
	Groups: []cli.Group{
		{Title: "Install or upgrade a cluster", Commands: []cli.Constructor{initCommand, checkCommand, planCommand, renderCommand, applyCommand, smokeCommand}},
		{Title: "Run it", Commands: []cli.Constructor{statusCommand, startCommand, stopCommand, restartCommand, failoverCommand, catalogCommand, serveCommand}},
		{Title: "Find out what happened", Commands: []cli.Constructor{logsCommand, auditCommand, supportCommand}},
		{Title: "Settle, undo or remove", Commands: []cli.Constructor{finalizeCommand, rollbackCommand, removeCommand, uninstallCommand}},
		cli.AuditGroup,
		cli.MediaGroup,
		{Title: "Set up your tools", Commands: []cli.Constructor{schemaCommand, cli.Completion}},
	},
	Hidden: []cli.Constructor{helperCommand, firewallCommand, pagesCommand, submitCommand, expireLogsCommand},
	Variables: []cli.Variable{
		{Name: "FERRY_SSH_PASSPHRASE", Meaning: "the SSH key's passphrase"},
		{Name: "FERRY_SSH_PASSWORD", Meaning: "the SSH login's password"},
		{Name: "FERRY_SUDO_PASSWORD", Meaning: "the password for sudo on the hosts"},
	},
	Sibling:         "ferry-bundle",
	SiblingCommands: []string{"keygen", "lock", "build", "rehearse", "sign"},
	RedactsMessages: true,
}

func main() { os.Exit(cli.Run(program)) }
