package machine

import (
	"context"
	"fmt"

	"ferry/internal/node"
	"ferry/internal/rest"
)

// RaiseReplication is that of rest.HDFS. It runs on the active NameNode's host, since it makes a request for each file.
func (m *Machine) RaiseReplication(ctx context.Context, request rest.ReplicationRequest) (rest.ReplicationResult, error) {
	hdfs, err := m.openLocalHDFS()
	if err != nil {
		return rest.ReplicationResult{}, err
	}
	return hdfs.RaiseReplication(ctx, request)
}

// HasReplicationBelow is that of rest.HDFS, on the active NameNode's host.
func (m *Machine) HasReplicationBelow(ctx context.Context, limit int) (bool, error) {
	hdfs, err := m.openLocalHDFS()
	if err != nil {
		return false, err
	}
	return hdfs.HasReplicationBelow(ctx, limit)
}

func (m *Machine) openLocalHDFS() (*rest.HDFS, error) {
	state, err := m.nameNodeState()
	if err != nil {
		return nil, err
	}
	return &rest.HDFS{NameNodes: []string{fmt.Sprintf("%s:%d", state.Address, state.Ports["namenode_web"])}, User: node.GetShortName(state.Superuser)}, nil
}
