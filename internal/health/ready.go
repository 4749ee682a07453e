package health

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/node"
)

// NameNodeReady fails while a NameNode, active or not, has yet to learn where the blocks are.
func NameNodeReady(ctx context.Context, m *fleet.Member) error {
	info, err := getBean[struct{ Safemode string }](ctx, m, "namenode_web", nameNodeInfo)
	if info.Safemode != "" {
		return fault.Failed("its NameNode: %s", info.Safemode).Fix("read %s", m.State.Service(node.NameNode).Log)
	}
	return err
}

// link is a DataNode's view of one NameNode. LastBlockReport is in seconds before now.
type link struct {
	ActorState      string
	LastBlockReport json.Number
}

func allLinks(ctx context.Context, m *fleet.Member, problem string, fine func(link) bool) error {
	info, err := getBean[struct{ BPServiceActorInfo string }](ctx, m, "datanode_web", "service=DataNode,name=DataNodeInfo")
	var links []link
	if err == nil && json.Unmarshal([]byte(info.BPServiceActorInfo), &links) == nil && len(links) > 0 &&
		!slices.ContainsFunc(links, func(l link) bool { return !fine(l) }) {
		return nil
	}
	return errors.Join(fault.Failed("its DataNode has not %s every NameNode", problem).Fix("read %s there", m.State.Service(node.DataNode).Log), err)
}

// DataNodeReady asks a DataNode itself whether it has registered, since for a while a NameNode still counts its predecessor.
func DataNodeReady(ctx context.Context, m *fleet.Member) error {
	return allLinks(ctx, m, "registered with", func(l link) bool { return l.ActorState == "RUNNING" })
}

// DataNodeReported fails until a DataNode has sent a list of all its blocks after some moment.
func DataNodeReported(ctx context.Context, m *fleet.Member, after time.Time) error {
	return allLinks(ctx, m, "listed its blocks to", func(l link) bool {
		age, err := l.LastBlockReport.Int64()
		return err == nil && time.Duration(age+1)*time.Second <= time.Since(after)
	})
}
