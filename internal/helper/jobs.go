package helper

import "ferry/internal/machine"

// The operations behind the record of jobs.
var (
	EventLogs = download("event-logs", (*machine.Machine).EventLogs)
	HDFSAudit = download("hdfs-audit", (*machine.Machine).HDFSAudit)
)
