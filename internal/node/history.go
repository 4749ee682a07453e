package node

import "slices"

// History is a cluster's line of releases. All hosts that are up to date hold the same.
type History struct {
	// Generation rises with each change of bundle, a rollback included, and so tells which host is ahead.
	Generation int `json:"generation,omitempty"`
	// Earlier lists the bundles to roll back to, oldest first. The oldest may have been pruned.
	Earlier []BundleID `json:"earlier,omitempty"`
	// RolledBack says that a rollback led to this generation.
	RolledBack  bool        `json:"rolled_back,omitempty"`
	HDFSUpgrade HDFSUpgrade `json:"hdfs_upgrade,omitzero"`
}

// HDFSUpgrade is a change of Hadoop's version that is not final yet.
type HDFSUpgrade struct {
	From string `json:"from"`
	To   string `json:"to"`
	// RollingBack lasts until HDFS serves again under From.
	RollingBack bool `json:"rolling_back,omitempty"`
}

// Pending reports whether there is such a change.
func (u HDFSUpgrade) Pending() bool { return u.From != "" }

// Member is what the masters remember of a host, so that the others can be planned while it is down.
type Member struct {
	Name    string `json:"name"`
	Address string `json:"address,omitempty"`
	Cores   int    `json:"cores,omitempty"`
	// Memory is in MiB.
	Memory    int  `json:"memory,omitempty"`
	HasBlocks bool `json:"has_blocks,omitempty"`
	// Revision identifies the bundle and settings that the host last got.
	Revision string `json:"revision,omitempty"`
	// Behind marks a worker that missed a change, and gets no tasks.
	Behind bool `json:"behind,omitempty"`
	// Removed marks a host that has left, while cluster.toml still lists it.
	Removed bool `json:"removed,omitempty"`
}

// Latest returns the state of the host that is furthest ahead, a master's if it can, or nil. States may be nil.
func Latest(states []*State) (latest *State) {
	for _, state := range states {
		if state == nil {
			continue
		}
		if latest == nil || state.History.Generation > latest.History.Generation ||
			state.History.Generation == latest.History.Generation && latest.Members == nil && state.Members != nil {
			latest = state
		}
	}
	return latest
}

// Roster returns the newest list of members, by name.
func Roster(states []*State) map[string]Member {
	roster := map[string]Member{}
	if keeper := Latest(slices.DeleteFunc(slices.Clone(states), func(s *State) bool { return s == nil || s.Members == nil })); keeper != nil {
		for _, member := range keeper.Members {
			roster[member.Name] = member
		}
	}
	return roster
}

// Release is a host's record of how it last ran a bundle. It may hold secrets.
type Release struct {
	Trees []string `json:"trees"`
	Blobs []string `json:"blobs"`
	// Overrides are the host's settings from cluster.toml, by file.
	Overrides map[string]map[string]string `json:"overrides"`
}
