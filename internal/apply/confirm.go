package apply

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"ferry/internal/fault"
	"ferry/internal/health"
	"ferry/internal/node"
	"ferry/internal/term"
)

func (r *run) confirm(ctx context.Context) error {
	if r.plan.BeginsHDFSRollback() && !r.plan.Latest.History.HDFSUpgrade.RollingBack {
		return r.confirmDiscard(ctx)
	}
	var affected []string
	for i, changes := range r.changes {
		// New firewall rules take over with no gap, and a worker that is behind runs no tasks.
		daemons := slices.DeleteFunc(slices.Concat(changes.Restart, changes.Stop), func(name string) bool { return name == node.Firewall })
		if len(daemons) > 0 && !r.plan.Hosts[i].CatchesUp {
			affected = append(affected, r.Members[i].Name+": "+strings.Join(daemons, ", "))
		}
	}
	if len(affected) == 0 {
		return nil
	}
	return r.ask("This restarts or stops running daemons, and jobs that use them may fail", append(affected, r.plan.Steps()...), unconfirmed("the restart"))
}

func (r *run) ask(headline string, details []string, refusal error) error {
	if r.Yes {
		return nil
	}
	return Confirm(r.UI, headline+":\n  "+strings.Join(details, "\n  "), refusal)
}

// Confirm shows what is about to happen, and returns refusal unless a person agrees.
func Confirm(ui *term.UI, warning string, refusal error) error {
	ui.Stepf("%s", warning)
	agreed, err := ui.Confirm("Go on?")
	if agreed || err != nil && !errors.Is(err, term.ErrNobodyToAsk) {
		return err
	}
	return refusal
}

func unconfirmed(what string) error {
	return fault.Input("no host was changed, because %s was not confirmed", what).Fix("run the command again with --yes")
}

// confirmDiscard does not count --yes, which scripts pass by habit.
func (r *run) confirmDiscard(ctx context.Context) error {
	since := "its upgrade began"
	if hdfs, err := health.ReadHDFS(ctx, r.Fleet); err == nil && hdfs.Upgrade != nil {
		since = hdfs.Upgrade.Began.UTC().Format(time.RFC3339) + ", when " + since
	}
	warning := "Going back to Hadoop " + r.plan.History.HDFSUpgrade.From + " stops the cluster and DISCARDS EVERY WRITE TO HDFS since " + since + "."
	if catalog := r.Cluster.Catalog; catalog.Postgres != "" || len(catalog.Metastores) > 0 {
		warning += "\nRestore the catalog's database to that time yourself."
	}
	if r.DiscardWrites {
		r.UI.Stepf("%s", warning)
		return nil
	}
	return Confirm(r.UI, warning, fault.Input("no host was changed, because the loss of HDFS writes was not confirmed").
		Fix("copy out what you need, then run the command again with --discard-writes"))
}
