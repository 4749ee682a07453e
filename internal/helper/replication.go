package helper

import "ferry/internal/machine"

// The operations that walk HDFS's namespace.
var (
	RaiseReplication    = query("raise-replication", (*machine.Machine).RaiseReplication)
	HasReplicationBelow = query("has-replication-below", (*machine.Machine).HasReplicationBelow)
)
