package main

import (
	"context"

	"github.com/spf13/cobra"

	"ferry/fetch"
	"ferry/internal/cli"
	"ferry/internal/locker"
	"ferry/internal/term"
	"ferry/manifest"
)

const downloadsAreKept = "run it again; the cache keeps what was downloaded"

// projectOptions are the flags that lock and build share.
type projectOptions struct {
	file                  string
	locked, offline, json bool
}

func (o *projectOptions) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&o.file, "file", "f", defaultManifest, "read the manifest from `FILE`; its lock lies beside it")
	flags.BoolVar(&o.locked, "locked", false, "fail if the lock is missing or out of date, and change nothing in it")
	flags.BoolVar(&o.offline, "offline", false, "use only the download cache")
	cli.JSONFlag(cmd, &o.json)
}

// project is a manifest with the means to fetch what it names.
type project struct {
	manifest   *manifest.Manifest
	client     *fetch.Client
	installers locker.Installers
}

func (o *projectOptions) open(ctx context.Context, ui *term.UI) (p project, err error) {
	if p.manifest, err = manifest.Load(o.file); err != nil {
		return p, err
	}
	for _, warning := range p.manifest.TOML.Ambiguous() {
		ui.Warnf("%v", warning)
	}
	if p.client, err = fetch.NewClient(fetch.Options{BaseDir: p.manifest.Dir(), Offline: o.offline, UI: ui}); err != nil {
		return p, err
	}
	p.installers, err = locker.FindInstallers(ctx, p.client, cli.Version)
	return p, err
}
