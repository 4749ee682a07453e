package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/jobs"
	"ferry/internal/jobs/gather"
	"ferry/internal/term"
)

// jobsOptions are the flags of 'audit --jobs'.
type jobsOptions struct {
	enabled, csv bool
	user, since  string
}

func (o *jobsOptions) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&o.enabled, "jobs", false, "list the Spark jobs: who ran what, on which data, and how it ended")
	flags.BoolVar(&o.csv, "csv", false, "with --jobs, print CSV for a spreadsheet")
	flags.StringVar(&o.user, "user", "", "with --jobs, only the jobs of this `NAME`")
	flags.StringVar(&o.since, "since", "", "with --jobs, only those since a `TIME`: 2027-01-31 (UTC), 2027-01-31T08:00:00+01:00 or 24h")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if !o.enabled && (o.csv || o.user != "" || o.since != "") {
			return fault.Input("--csv, --user and --since go with --jobs").Fix("add --jobs")
		}
		if asJSON, _ := flags.GetBool("json"); asJSON && o.csv {
			return fault.Input("--csv and --json exclude each other").Fix("choose one")
		}
		_, err := o.filter()
		return err
	}
}

func (o *jobsOptions) filter() (jobs.Filter, error) {
	if o.since == "" {
		return jobs.Filter{User: o.user}, nil
	}
	if ago, err := time.ParseDuration(o.since); err == nil && ago >= 0 {
		return jobs.Filter{User: o.user, Since: time.Now().Add(-ago)}, nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if since, err := time.Parse(layout, o.since); err == nil {
			return jobs.Filter{User: o.user, Since: since}, nil
		}
	}
	return jobs.Filter{}, fault.Input("--since %q is not a time", o.since).Fix("write it like 2027-01-31, 2027-01-31T08:00:00+01:00 or 24h")
}

func (o *jobsOptions) run(ctx context.Context, f *fleet.Fleet, asJSON bool) error {
	filter, err := o.filter()
	if err != nil {
		return err
	}
	f.UI.Stepf("Reading the event logs and HDFS's audit log")
	report, err := gather.Jobs(ctx, f, filter)
	switch {
	case err != nil:
	case asJSON:
		err = f.UI.JSON(report)
	case o.csv:
		err = report.WriteCSV(f.UI.Out)
	default:
		printJobs(f, report.Jobs)
	}
	if err == nil && len(report.Problems) > 0 {
		return fault.Failed("the record is incomplete:\n%s", strings.Join(report.Problems, "\n"))
	}
	return err
}

func printJobs(f *fleet.Fleet, list []jobs.Job) {
	if len(list) == 0 {
		f.UI.Printf("No jobs were found.")
		return
	}
	rows := [][]string{{"STARTED (UTC)", "USER", "APPLICATION", "NAME", "RELEASE", "OUTCOME", "DATA"}}
	var remarks []string
	for _, job := range list {
		var data []string
		for _, name := range job.Read.Names() {
			data = append(data, "read  "+name)
		}
		for _, name := range job.Written.Names() {
			data = append(data, "wrote "+name)
		}
		if data == nil {
			data = []string{"-"}
		}
		release := strings.TrimSpace(job.Release.Name + " " + job.Release.Version)
		row := []string{
			job.Started.Format(time.DateTime), job.User, job.Application, fmt.Sprintf("%.40s", cmp.Or(job.Name, "-")),
			fmt.Sprintf("%.40s", cmp.Or(release, "-")), string(job.Outcome),
		}
		for _, line := range data {
			rows, row = append(rows, append(row, line)), make([]string, len(row))
		}
		if job.Outcome != jobs.Succeeded && job.Detail != "" {
			remarks = append(remarks, job.Application+": "+job.Detail)
		}
		for _, note := range job.Notes {
			remarks = append(remarks, job.Application+": "+note)
		}
	}
	f.UI.Table(rows)
	f.UI.Printf("")
	for _, remark := range remarks {
		f.UI.Printf("%s", term.OneLine(remark))
	}
	f.UI.Next("on the edge, for a job's logs", "spark-logs", list[len(list)-1].Application)
}
