package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"ferry/internal/apply"
	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/health"
	"ferry/internal/term"
)

type statusReport struct {
	*health.Status
	Drift *apply.Drift `json:"drift,omitempty"`
}

func statusCommand(ui *term.UI) *cobra.Command {
	var options targetFlags
	var deep bool
	cmd := &cobra.Command{
		Use:   "status [--deep [BUNDLE]]",
		Short: "Show each host's release and daemons, and the cluster's health",
		Long: "Show each host's release and daemons, HDFS and the workers. An unhealthy cluster gives exit code 1.\n\n" +
			"--deep also compares the installed software with the signed bundle, and the configs with cluster.toml.\n" +
			"With no BUNDLE it uses the one that the hosts hold, verified again. A difference gives exit code 4.",
		Example: "  ferry-install status\n  ferry-install status --deep analytics.tar --trust allowed_signers",
	}
	cmd.Flags().BoolVar(&deep, "deep", false, "name each file that was changed, removed or added")
	report := func(ctx context.Context, f *fleet.Fleet, drift *apply.Drift) error {
		status, err := health.Read(ctx, f)
		return errors.Join(err, options.show(ui, statusReport{status, drift}, func() {
			if printStatus(ui, status); drift != nil {
				printDrift(ui, drift)
			}
			if status.Healthy && (drift == nil || drift.Err() == nil) {
				ui.Next("to try it with jobs", options.command("smoke")...)
			}
		}))
	}
	// Without --deep there is no bundle to verify, and so no need for a trust file.
	plain := options.operate(new(cobra.Command), ui, func(ctx context.Context, f *fleet.Fleet) error { return report(ctx, f, nil) }).RunE
	withBundle := options.onTarget(cmd, ui, nil, func(ctx context.Context, t target) error {
		if t.bundle == nil {
			return errors.Join(t.fleet.Unreachable(), fault.Failed("no host has an active release").Fix("name the BUNDLE to compare them with"))
		}
		ui.Stepf("Comparing every installed file")
		drift, err := apply.Deep(ctx, t.fleet, t.Topology, t.bundle)
		if err != nil {
			return err
		}
		return errors.Join(drift.Err(), report(ctx, t.fleet, drift))
	}).RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if deep {
			return withBundle(cmd, args)
		} else if len(args) > 0 {
			return fault.Input("status takes a BUNDLE only with --deep").Fix("add --deep")
		}
		return plain(cmd, args)
	}
	return cmd
}

func printStatus(ui *term.UI, status *health.Status) {
	rows := [][]string{{"HOST", "RELEASE", "RUNNING"}}
	for _, host := range status.Hosts {
		release := "none"
		if !host.Reachable {
			release = "no answer"
		} else if host.Bundle != nil {
			release = host.Bundle.Name + " " + host.Bundle.Version
		}
		rows = append(rows, []string{host.Name, release, cmp.Or(strings.Join(host.Running, ", "), "-")})
	}
	ui.Table(rows)
	ui.Printf("")

	rows = nil
	if hdfs := status.HDFS; hdfs != nil {
		rows = append(rows, []string{"HDFS", fmt.Sprintf("active on %s; live DataNodes: %d; %s free of %s", hdfs.Active, len(hdfs.Live), term.Bytes(hdfs.Free), term.Bytes(hdfs.Capacity))})
	}
	if scheduler := status.Scheduler; scheduler != nil {
		rows = append(rows, []string{"Scheduler", fmt.Sprintf("active on %s; live workers: %d", scheduler.Active, len(scheduler.Live))})
	}
	for _, page := range status.Pages {
		rows = append(rows, []string{page.Service, page.URL})
	}
	ui.Table(rows)
	for _, note := range status.Notes {
		ui.Printf("Note: %s", note)
	}
	if status.Healthy {
		ui.Printf("Cluster %s is healthy.", status.Cluster)
	}
}
