// Package output keeps, shows and expires what drivers and executors print.
package output

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"ferry/internal/jobs"
	"ferry/internal/machine"
	"ferry/internal/node"
)

// Open returns the cluster that this host belongs to, as the user whom Hadoop's own commands would name.
func Open(ctx context.Context, prefix node.Prefix) (*jobs.Site, error) {
	host := machine.Machine{Prefix: prefix}
	state, err := host.State()
	if err != nil {
		return nil, err
	}
	user := os.Getenv("HADOOP_USER_NAME")
	if user == "" {
		// A static program cannot ask the host's name service, which may be LDAP.
		name, err := exec.CommandContext(ctx, "/usr/bin/id", "-un").Output()
		if err != nil {
			return nil, fmt.Errorf("id -un: %w", err)
		}
		user = strings.TrimSpace(string(name))
	}
	return jobs.OpenSite(prefix, state, user)
}
