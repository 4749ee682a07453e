package node

import (
	"strings"

	"ferry/internal/fault"
)

// GetShortName returns an account's name in HDFS. Hadoop's default auth_to_local rule drops "@domain".
func GetShortName(account string) string {
	name, _, _ := strings.Cut(account, "@")
	return name
}

// IsNumericName reports whether getent and systemd would read name as an id.
func IsNumericName(name string) bool { return name != "" && strings.Trim(name, "0123456789") == "" }

// RequireCreatable fails if a local account or group with this name could shadow one in a directory service.
// directoryProblem is as in Facts.
func RequireCreatable(name, directoryProblem string) error {
	switch {
	case directoryProblem != "":
		return fault.Check("account or group %s was not found, and a local one could shadow the directory service's: %s", name, directoryProblem).
			Fix("bring the directory service online; or, if the name is not in the directory, create it with useradd or groupadd")
	case IsNumericName(name) || strings.Contains(name, "@"):
		return fault.Check("directory account or group %s was not found", name).
			Fix("correct the name in cluster.toml, or join the host to the directory; Ferry creates no numeric or user@domain name")
	}
	return nil
}
