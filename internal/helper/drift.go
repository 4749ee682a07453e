package helper

import (
	"context"

	"ferry/internal/machine"
)

// The operations that compare a host with its plan, each served by the method of machine.Machine with its name.
var (
	ReadConfigs   = query("read-configs", (*machine.Machine).ReadConfigs)
	KeepEdits     = query("keep-edits", (*machine.Machine).KeepEdits)
	CheckBlobs    = query("check-blobs", (*machine.Machine).CheckBlobs)
	Inspect       = query("inspect", (*machine.Machine).Inspect)
	DropReference = action("drop-reference", func(m *machine.Machine, _ context.Context, _ None) error { return m.DropReference() })
)
