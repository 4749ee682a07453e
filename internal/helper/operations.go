package helper

import (
	"context"
	"time"

	"ferry/internal/machine"
	"ferry/internal/node"
)

// The operations, each served by the method of machine.Machine with its name.
var (
	Facts       = query("facts", (*machine.Machine).Facts)
	Metadata    = query("metadata", (*machine.Machine).Metadata)
	Listen      = action("listen", (*machine.Machine).Listen)
	Unreachable = query("unreachable", (*machine.Machine).Unreachable)
	HTTP        = query("http", (*machine.Machine).HTTP)
	Lock        = action("lock", (*machine.Machine).Lock)
	Claim       = action("claim", (*machine.Machine).Claim)
	Prepare     = action("prepare", (*machine.Machine).Prepare)
	Activate    = action("activate", (*machine.Machine).Activate)
	Start       = action("start", (*machine.Machine).Start)
	Stop        = action("stop", (*machine.Machine).Stop)
	Run         = query("run", (*machine.Machine).Run)
	Mark        = action("mark", (*machine.Machine).Mark)
	Outdate     = action("outdate", (*machine.Machine).Outdate)
	Release     = query("release", (*machine.Machine).Release)
	InUse       = query("in-use", (*machine.Machine).InUse)
	Prune       = query("prune", (*machine.Machine).Prune)
	Uninstall   = query("uninstall", (*machine.Machine).Uninstall)

	Installed = query("installed", func(m *machine.Machine, ctx context.Context, _ None) (node.Installed, error) { return m.Installed(ctx) })
	Clock     = query("clock", func(*machine.Machine, context.Context, None) (time.Time, error) { return time.Now(), nil })
)
