package health

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"slices"
	"strings"
	"time"

	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/node"
)

// silentSeconds is how long a DataNode may miss its 3-second heartbeats. The NameNode itself waits ten minutes.
const silentSeconds = 15

const nameNodeInfo = "service=NameNode,name=NameNodeInfo"

// HDFS is the active NameNode's view.
type HDFS struct {
	Active        string `json:"active"`
	SafeMode      bool   `json:"safe_mode"`
	Capacity      int64  `json:"capacity"`
	Free          int64  `json:"free"`
	MissingBlocks int64  `json:"missing_blocks"`
	// ShortBlocks have fewer copies than they ask for, and CopyingBlocks are getting another.
	ShortBlocks   int64 `json:"under_replicated_blocks"`
	CopyingBlocks int64 `json:"-"`
	// DoomedBlocks are yet to be named to their DataNodes for deletion.
	DoomedBlocks int64 `json:"-"`
	// Live holds the addresses of the DataNodes that report.
	Live    []string `json:"live"`
	Upgrade *Upgrade `json:"upgrade,omitempty"`

	// DataNodes has all that the NameNode knows, by address.
	DataNodes map[string]DataNode `json:"-"`
	// AwaitsAdmin says that safe mode will not end by itself. AwaitsForcedExit says that the cause is blocks newer than the namespace.
	AwaitsAdmin, AwaitsForcedExit bool `json:"-"`
}

// Upgrade is a rolling upgrade that is not final.
type Upgrade struct {
	Began       time.Time `json:"began"`
	CanRollBack bool      `json:"can_roll_back"`
}

// DataNode is one worker's storage.
type DataNode struct {
	Used, Free     int64
	Decommissioned bool
	// While it is being decommissioned, BlocksLeft need another copy, and OnlyCopies have none elsewhere.
	BlocksLeft, OnlyCopies int64
}

// ReadHDFS asks the active NameNode.
func ReadHDFS(ctx context.Context, f *fleet.Fleet) (*HDFS, error) {
	problems := []error{errors.New("no NameNode is active")}
	for _, m := range f.Hosting(node.NameNode) {
		status, err := getBean[struct{ State string }](ctx, m, "namenode_web", "service=NameNode,name=NameNodeStatus")
		if status.State == "active" {
			hdfs, err := readNameNode(ctx, m)
			return hdfs, m.Blame(err)
		}
		problems = append(problems, m.Blame(err))
	}
	return nil, errors.Join(problems...)
}

// RequireHDFS is ReadHDFS for a command that cannot do without it.
func RequireHDFS(ctx context.Context, f *fleet.Fleet) (*HDFS, error) {
	hdfs, err := ReadHDFS(ctx, f)
	if err != nil {
		return nil, fault.Failed("%w", err).Fix("run 'ferry-install start'")
	}
	return hdfs, nil
}

func readNameNode(ctx context.Context, m *fleet.Member) (*HDFS, error) {
	info, err := getBean[struct {
		Safemode, LiveNodes, DeadNodes, DecomNodes string
		Total, Free, NumberOfMissingBlocks         int64
		RollingUpgradeStatus                       *struct {
			StartTime, FinalizeTime int64
			CreatedRollbackImages   bool
		}
	}](ctx, m, "namenode_web", nameNodeInfo)
	if err != nil {
		return nil, err
	}
	blocks, err := getBean[struct{ UnderReplicatedBlocks, PendingReplicationBlocks, PendingDeletionBlocks int64 }](ctx, m, "namenode_web", "service=NameNode,name=FSNamesystemState")
	if err != nil {
		return nil, err
	}
	hdfs := &HDFS{
		Active: m.Name, SafeMode: info.Safemode != "", Capacity: info.Total, Free: info.Free, MissingBlocks: info.NumberOfMissingBlocks,
		ShortBlocks: blocks.UnderReplicatedBlocks + blocks.PendingReplicationBlocks, CopyingBlocks: blocks.PendingReplicationBlocks, DoomedBlocks: blocks.PendingDeletionBlocks,
		AwaitsAdmin: strings.Contains(info.Safemode, "safemode leave"), AwaitsForcedExit: strings.Contains(info.Safemode, "forceExit"),
	}
	if status := info.RollingUpgradeStatus; status != nil && status.FinalizeTime == 0 {
		hdfs.Upgrade = &Upgrade{time.UnixMilli(status.StartTime), status.CreatedRollbackImages}
	}
	return hdfs, hdfs.addDataNodes(info.DeadNodes, info.LiveNodes, info.DecomNodes)
}

// addDataNodes reads the NameNode's lists, each of which says other things of the nodes in it.
func (h *HDFS) addDataNodes(lists ...string) error {
	h.DataNodes = map[string]DataNode{}
	for _, list := range lists {
		var nodes map[string]struct {
			Xferaddr, AdminState                            string
			LastContact                                     int64
			Capacity, UsedSpace, Remaining                  int64
			UnderReplicatedBlocks, DecommissionOnlyReplicas int64
		}
		if err := json.Unmarshal([]byte(list), &nodes); err != nil {
			return err
		}
		for _, listed := range nodes {
			address, _, _ := net.SplitHostPort(listed.Xferaddr)
			datanode := h.DataNodes[address]
			if listed.AdminState == "" {
				datanode.BlocksLeft, datanode.OnlyCopies = listed.UnderReplicatedBlocks, listed.DecommissionOnlyReplicas
			} else {
				datanode = DataNode{Used: listed.UsedSpace, Free: listed.Remaining, Decommissioned: listed.AdminState == "Decommissioned"}
			}
			h.DataNodes[address] = datanode
			// A DataNode has no capacity, and takes no block, until its first heartbeat.
			if listed.LastContact < silentSeconds && listed.Capacity > 0 {
				h.Live = append(h.Live, address)
			}
		}
	}
	slices.Sort(h.Live)
	return nil
}
