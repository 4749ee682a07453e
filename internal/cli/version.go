package cli

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"strings"
)

// Version is one word that names this build in bundles and audit logs. The Makefile has the linker
// set it and commit; a plain go build leaves them to what the Go tool recorded.
var Version, commit string

func init() {
	if info, found := debug.ReadBuildInfo(); found && Version == "" {
		Version, commit = recordedVersion(info)
	}
	Version = cmp.Or(Version, "development")
}

func recordedVersion(info *debug.BuildInfo) (version, revision string) {
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			return info.Main.Version, fmt.Sprintf("%.12s", setting.Value)
		}
	}
	return "", ""
}

// versionAndCommit adds the commit to a version that does not name it, such as a tag.
func versionAndCommit() string {
	if strings.Contains(Version, commit) {
		return Version
	}
	return fmt.Sprintf("%s (commit %s)", Version, commit)
}
