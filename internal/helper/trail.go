package helper

import "ferry/internal/machine"

// The operations on a host's part of the audit trail.
var (
	Trail       = query("trail", (*machine.Machine).Trail)
	ReadLog     = download("read-log", (*machine.Machine).ReadLog)
	ExtendLog   = query("extend-log", (*machine.Machine).ExtendLog)
	UpdateTrail = action("update-trail", (*machine.Machine).UpdateTrail)
)
