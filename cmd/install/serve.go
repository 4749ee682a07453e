package main

import (
	"cmp"
	"context"
	"net"

	"github.com/spf13/cobra"

	"ferry/hosts"
	"ferry/internal/cli"
	"ferry/internal/fault"
	"ferry/internal/node"
	"ferry/internal/serve"
	"ferry/internal/term"
)

type serveOptions struct {
	targetFlags
	listen string
}

func serveCommand(ui *term.UI) *cobra.Command {
	var options serveOptions
	cmd := &cobra.Command{
		Use:   "serve [BUNDLE]",
		Short: "Offer the wheels and Maven files over HTTP, read-only",
		Long: "Offer wheels and Maven files over HTTP, read-only, until interrupted: those installed on this\n" +
			"edge host, or those of a BUNDLE in place.",
		Example: "  /opt/ferry/ferry-install serve\n" +
			"  ferry-install serve analytics.tar --trust allowed_signers --listen 192.0.2.10:8765",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return runServe(cmd.Context(), ui, cmd.Flags().Arg(0), options)
		},
	}
	cli.OptionalTrustFlags(cmd, &options.trust)
	flags := cmd.Flags()
	flags.StringVar(&options.listen, "listen", "127.0.0.1:8765", "the `ADDRESS:PORT` to listen on")
	flags.BoolVar(&options.local, "local", false, "serve the --local cluster's files")
	flags.StringVar(&options.prefix, "prefix", "", "the `FOLDER` that Ferry is installed in (default "+hosts.DefaultPrefix+")")
	flags.BoolVar(&options.json, "json", false, "print the addresses as JSON")
	return cmd
}

func runServe(ctx context.Context, ui *term.UI, path string, options serveOptions) error {
	source, err := options.source(ctx, ui, path)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", options.listen)
	if err != nil {
		return fault.Input("%w", err).Fix("choose another ADDRESS:PORT with --listen")
	}
	base := "http://" + listener.Addr().String()
	if err := options.show(ui, map[string]string{"python": base + "/simple/", "maven": base + "/maven/"}, func() {
		ui.Table([][]string{{"Python index", base + "/simple/"}, {"Maven repository", base + "/maven/"}})
		ui.Next("in another terminal, until Ctrl-C ends this", "pip", "install", "--index-url", base+"/simple/", "PACKAGE")
	}); err != nil {
		return err
	}
	return serve.Run(ctx, listener, source)
}

func (o *serveOptions) source(ctx context.Context, ui *term.UI, path string) (serve.Source, error) {
	if path != "" {
		verified, err := o.verify(ctx, ui, new(hosts.Cluster), path)
		if err != nil {
			return serve.Source{}, err
		}
		return serve.FromBundle(verified.Bundle), nil
	}
	if !o.local {
		return serve.FromHost(ctx, node.Prefix(cmp.Or(o.prefix, hosts.DefaultPrefix)))
	}
	cluster, err := o.load()
	if err != nil {
		return serve.Source{}, err
	}
	return serve.FromHost(ctx, cluster.Prefix)
}
