package main

import (
	"cmp"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"ferry/hosts"
	"ferry/internal/cli"
	"ferry/internal/term"
	"ferry/internal/textfile"
	"ferry/schemas"
)

type initReport struct {
	Cluster string              `json:"cluster"`
	Schema  string              `json:"schema"`
	Hosts   []*hosts.ListedHost `json:"hosts"`
}

func initCommand(ui *term.UI) *cobra.Command {
	var options clusterFlags
	cmd := &cobra.Command{
		Use:   "init [HOST_LIST]",
		Short: "Write a cluster.toml, from a list of hosts if you have one",
		Long: "Write a commented cluster.toml, and beside it a schema for editors.\n\n" +
			"HOST_LIST is a file, or - for standard input. Each line has a name, an address\n" +
			"or both, then any of the roles master, worker and edge; init chooses those left\n" +
			"out. It takes node[01-09], user@host:port, /etc/hosts, Hadoop's workers file\n" +
			"and a spreadsheet saved as CSV, with up to 5000 hosts.",
		Example: "  ferry-install init hosts.txt\n  grep node /etc/hosts | ferry-install init -\n  ferry-install init",
		Args:    cobra.MaximumNArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return runInit(cmd.InOrStdin(), ui, options, args) },
	}
	cmd.Flags().StringVarP(&options.file, "cluster", "c", defaultClusterFile, "write to `FILE`")
	cli.JSONFlag(cmd, &options.json)
	return cmd
}

func runInit(stdin io.Reader, ui *term.UI, options clusterFlags, args []string) error {
	list, err := readHostList(stdin, args)
	if err != nil {
		return err
	}
	text, err := list.Starter()
	if err != nil {
		return err
	}
	report := initReport{Cluster: options.file, Hosts: list.Hosts}
	if report.Schema, err = schemas.Cluster.WriteWith(options.file, text); err != nil {
		return err
	}
	err = options.show(ui, report, func() {
		if len(args) > 0 {
			rows := [][]string{{"HOST", "ADDRESS", "ROLES"}}
			for _, section := range list.Sections() {
				rows = append(rows, []string{section.Name, cmp.Or(section.Address, "-"), strings.Join(section.Roles, ", ")})
			}
			ui.Table(rows)
		}
		ui.Printf("Wrote %s.", report.Cluster)
	})
	for _, note := range list.Notes {
		ui.Notef("%s", note)
	}
	when := "with your hosts in it and allowed_signers beside it"
	if len(args) > 0 {
		when = "with allowed_signers beside it"
	}
	ui.Next(when, options.command("check", "BUNDLE")...)
	return err
}

func readHostList(stdin io.Reader, args []string) (*hosts.List, error) {
	name, data := "the example", []byte(hosts.ExampleList)
	var err error
	switch {
	case len(args) == 0:
	case args[0] == "-":
		name = "standard input"
		data, err = textfile.ReadFrom(name, stdin)
	default:
		name = args[0]
		data, err = textfile.Read(name)
	}
	if err != nil {
		return nil, err
	}
	return hosts.ParseList(name, data)
}
