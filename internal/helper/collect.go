package helper

import "ferry/internal/machine"

// Collect fetches a host's part of a support archive.
var Collect = download("collect", (*machine.Machine).Collect)
