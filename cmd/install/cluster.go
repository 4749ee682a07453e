package main

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"ferry/hosts"
	"ferry/internal/archive"
	"ferry/internal/cli"
	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/interrupt"
	"ferry/internal/term"
)

const defaultClusterFile = "cluster.toml"

// clusterFlags choose the cluster that a command works on.
type clusterFlags struct {
	file, prefix string
	local, json  bool
}

func (c *clusterFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&c.file, "cluster", "c", defaultClusterFile, "the cluster's `FILE`")
	flags.BoolVar(&c.local, "local", false, "use a cluster on this machine alone: no SSH, no root, loopback only")
	flags.StringVar(&c.prefix, "prefix", "", "the `FOLDER` of the --local cluster (default ~/.local/share/ferry)")
	cli.JSONFlag(cmd, &c.json)
	cmd.MarkFlagsMutuallyExclusive("cluster", "local")
}

func (c *clusterFlags) load() (*hosts.Cluster, error) {
	if !c.local {
		if c.prefix != "" {
			return nil, fault.Input("--prefix goes with --local").Fix(`for other clusters, write prefix = "..." in %s`, c.file)
		}
		cluster, err := hosts.Load(c.file)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fault.Input("there is no %s", c.file).Fix("name the file with -c, write one with 'ferry-install init', or use --local")
		}
		return cluster, err
	}
	prefix := c.prefix
	if prefix == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, fault.Input("%w", err).Fix("choose a folder with --prefix")
		}
		prefix = filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), home+"/.local/share"), "ferry")
	}
	prefix, err := filepath.Abs(prefix)
	if err != nil {
		return nil, err
	}
	return hosts.Local(prefix)
}

// connect speaks first, since a host that is down is silent for long. It shows no seconds, which
// would overwrite a ProxyCommand's own question.
func connect(ctx context.Context, cluster *hosts.Cluster, bundle *archive.Bundle, ui *term.UI) (*fleet.Fleet, error) {
	if !cluster.Local && len(cluster.Hosts) > 0 {
		ui.Notef("Connecting to %s", english.Plural(len(cluster.Hosts), "host", ""))
	}
	f := fleet.Connect(ctx, cluster, bundle, ui)
	if ctx.Err() != nil || f.Unreachable() != nil && interrupt.Caused(ctx) { // or the hosts would be reported as down
		f.Close()
		return nil, ctx.Err()
	}
	return f, nil
}

// completeHosts completes a command's one argument with the cluster's hosts that have one of the roles.
func (c *clusterFlags) completeHosts(roles ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
		if cluster, err := c.load(); err == nil && len(args) == 0 {
			for _, host := range cluster.Hosts {
				if slices.ContainsFunc(host.Roles, func(role string) bool { return slices.Contains(roles, role) }) {
					names = append(names, host.Name)
				}
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

// examine makes cmd run work on a cluster whether or not it is installed.
func (c *clusterFlags) examine(cmd *cobra.Command, ui *term.UI, work func(context.Context, *fleet.Fleet) error) *cobra.Command {
	c.addTo(cmd)
	if cmd.Args == nil {
		cmd.Args = cobra.NoArgs
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cluster, err := c.load()
		if err != nil {
			return err
		}
		f, err := connect(cmd.Context(), cluster, nil, ui)
		if err != nil {
			return err
		}
		defer f.Close()
		return c.remind(work(cmd.Context(), f))
	}
	return cmd
}

// operate makes cmd run work on an installed cluster.
func (c *clusterFlags) operate(cmd *cobra.Command, ui *term.UI, work func(context.Context, *fleet.Fleet) error) *cobra.Command {
	return c.examine(cmd, ui, func(ctx context.Context, f *fleet.Fleet) error {
		if err := f.RequireInstalled(); err != nil {
			return err
		}
		return work(ctx, f)
	})
}

// show prints a result as JSON or, through text, for people.
func (c *clusterFlags) show(ui *term.UI, result any, text func()) error {
	if c.json {
		return ui.JSON(result)
	}
	text()
	return nil
}
