package apply

import (
	"context"
	"errors"
	"fmt"

	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/health"
	"ferry/internal/node"
)

// Failover makes one of two masters active for both HDFS and the scheduler, and returns its name.
// With no host named, that is the one whose NameNode is the standby.
func Failover(ctx context.Context, f *fleet.Fleet, host string) (string, error) {
	masters := f.Hosting(node.ZKFC)
	if len(masters) != 2 {
		return "", errors.Join(fault.Failed("a failover needs two masters that answer").Fix("a dead master is replaced without this command; see 'ferry-install status'"), f.Unreachable())
	}
	if err := f.Lock(ctx); err != nil {
		return "", err
	}
	hdfs, err := health.ReadHDFS(ctx, f)
	if err != nil {
		return "", err
	}
	to := 0
	if host == masters[1].Name || host == "" && hdfs.Active == masters[0].Name {
		to = 1
	}
	target, other := masters[to], masters[1-to]
	if host != "" && host != target.Name {
		return "", fault.Input("%s is not a master", host).Fix("name %s or %s", masters[0].Name, masters[1].Name)
	}
	if err := startOn(ctx, target, append([]string{node.ZKFC}, masterWave...)...); err != nil {
		return "", target.Blame(err)
	}
	if hdfs.Active != target.Name {
		if err := switchNameNode(ctx, f, target); err != nil {
			return "", err
		}
	}
	return target.Name, switchScheduler(ctx, f, other, target)
}

func switchNameNode(ctx context.Context, f *fleet.Fleet, target *fleet.Member) error {
	f.UI.Stepf("Making the NameNode on %s active", target.Name)
	to := target.State.MasterNumber
	_, err := runBeside(ctx, target, node.ZKFC, "the NameNode's failover",
		hdfsCommand(f), "haadmin", "-failover", fmt.Sprint("nn", 3-to), fmt.Sprint("nn", to))
	return err
}

// switchScheduler restarts the active scheduler, since neither kind steps down on request. Running jobs carry on.
func switchScheduler(ctx context.Context, f *fleet.Fleet, from, to *fleet.Member) error {
	if len(health.Workers(f)) == 0 {
		return nil
	}
	isActive := func() error {
		scheduler, err := health.ReadScheduler(ctx, f)
		if err == nil && scheduler.Active != to.Name {
			return fault.Failed("the scheduler on %s is still active", scheduler.Active).Fix("read the logs in %s on %s", to.State.LogDir, to.Name)
		}
		return err
	}
	if isActive() == nil {
		return nil
	}
	f.UI.Stepf("Making the scheduler on %s active", to.Name)
	schedulers := []string{node.SparkMaster, node.ResourceManager}
	if err := stopOn(ctx, from, schedulers...); err != nil {
		return from.Blame(err)
	}
	if err := errors.Join(poll(ctx, registrationTimeout, isActive), from.Blame(startOn(ctx, from, schedulers...))); err != nil {
		return err
	}
	return awaitWorkers(ctx, f)
}
