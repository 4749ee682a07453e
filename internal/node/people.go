package node

// User is someone whom cluster.toml gives access.
type User struct {
	Name string `json:"name"`
	// Groups are the user's groups in HDFS.
	Groups []string `json:"groups,omitempty"`
}

// HDFSFolder is a folder in HDFS. An empty Owner is the superuser, and an empty Group the owner's own.
type HDFSFolder struct {
	Path  string `json:"path"`
	Owner string `json:"owner,omitempty"`
	Group string `json:"group,omitempty"`
	// Mode is in octal.
	Mode string `json:"mode"`
}

// Commands are also put into CommandDir, since cron's PATH has little else.
var Commands = []string{"spark-submit", "spark-shell", "spark-sql", "spark-logs", "pyspark", "hadoop", "hdfs", "yarn"}

// CommandMark starts each of those files, and tells it from another program of the same name.
const CommandMark = "#!/bin/bash\n# Written by Ferry"
