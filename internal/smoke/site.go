package smoke

import (
	"cmp"
	"context"
	"strings"

	"ferry/hosts"
	"ferry/internal/helper"
	"ferry/internal/machine"
)

// runSiteJobs runs those in cluster.toml from the edge. Each passes if it exits with 0.
func (s *session) runSiteJobs(ctx context.Context) error {
	for _, job := range s.fleet.Cluster.Smoke {
		s.fleet.UI.Stepf("Smoke job %s, from %s", job.Name, s.edge.Name)
		outcome, err := helper.Run.Call(ctx, s.edge.Helper, s.siteCommand(job))
		if err != nil && ctx.Err() != nil {
			return err
		} else if err != nil {
			outcome.Failure = err.Error()
		}
		// What a job prints may be the site's data, so only its log has that.
		test := Test{Name: "site:" + job.Name, Status: Passed, Detail: "it ended without an error"}
		if outcome.Failure != "" {
			test.Status, test.Detail = Failed, outcome.Failure
		}
		s.Tests = append(s.Tests, test)
	}
	return nil
}

func (s *session) siteCommand(job hosts.SmokeJob) machine.Command {
	state := s.edge.State
	script := job.Command
	if strings.TrimSpace(job.SQL) != "" {
		script = "spark-sql -f job.sql"
	}
	account := state.Accounts.Compute
	if account != "" { // without root, there is only one identity
		account = cmp.Or(job.User, account)
	}
	return machine.Command{
		Purpose: "the job on " + s.edge.Name, Args: []string{"bash", "-c", "exec bash -e -o pipefail job.sh >&2"},
		Files:   map[string]string{"job.sh": script, "job.sql": job.SQL},
		Account: account, Group: state.Accounts.UsersGroup, Log: state.LogDir + "/smoke/site-" + job.Name + ".log", Timeout: baseTimeout,
	}
}
