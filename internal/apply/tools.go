package apply

import (
	"context"
	"errors"
	"path"
	"time"

	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/machine"
	"ferry/internal/node"
)

const toolTimeout = 15 * time.Minute

// runBeside runs a tool under a service's account, with its log beside the service's, and returns what it printed.
func runBeside(ctx context.Context, m *fleet.Member, name, purpose string, args ...string) (string, error) {
	service := m.State.Service(name)
	outcome, err := helper.Run.Call(ctx, m.Helper, machine.Command{
		Purpose: purpose + " on " + m.Name, Args: args, Account: service.Account, Group: service.Group,
		Log: path.Dir(service.Log) + "/tool.log", Timeout: toolTimeout,
	})
	return outcome.Output, errors.Join(m.Blame(err), outcome.Err())
}

func hdfsCommand(f *fleet.Fleet) string { return f.Cluster.Prefix.Bin() + "/hdfs" }

// dfsadmin runs that tool on a master, as HDFS's superuser.
func dfsadmin(ctx context.Context, f *fleet.Fleet, master *fleet.Member, purpose string, args ...string) error {
	_, err := runBeside(ctx, master, node.NameNode, purpose, append([]string{hdfsCommand(f), "dfsadmin"}, args...)...)
	return err
}
