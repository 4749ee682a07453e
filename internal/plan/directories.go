package plan

import (
	"io/fs"
	"maps"
	"slices"
	"strings"

	"ferry/hosts"
	"ferry/internal/node"
)

const uuidPattern = "????????-????-????-????-????????????"

// The names that the daemons and jobs write at the top level of their directories.
var (
	hdfsPatterns    = []string{"current", "previous", "*.tmp", "previous.checkpoint", "in_use.lock", "ferry"}
	catalogPatterns = []string{"db", "db.replaced-*", "db.before-upgrade", "scratch", "*.request", "request.new", "backup.result"}
	workPatterns    = []string{"app-[0-9]*-[0-9]*", "driver-[0-9]*-[0-9]*", "application_[0-9]*_[0-9]*"}
	scratchPatterns = []string{"spark-" + uuidPattern, "blockmgr-" + uuidPattern, "artifacts-" + uuidPattern}
	shufflePatterns = append([]string{
		"usercache", "filecache", "nmPrivate", "*_DEL_[0-9]*", "registeredExecutors.[lr]db", "sparkShuffle*.[lr]db",
	}, scratchPatterns...)
	tempPatterns = append([]string{
		"ferry-[0-9]*[0-9]", "hsperfdata_*", "jetty-*[0-9]", "hadoop-unjar[0-9]*", uuidPattern + "_resources",
		"lib*[0-9].so", "lib*[0-9].so.lck", "snappy-*-libsnappyjava.so", "commons-crypto-*-libcommons-crypto.so", "libleveldbjni-*",
	}, scratchPatterns...)
	smokePatterns = []string{"jvm.log", "python.log", "site-*.log"}
)

// ManagedDirectories lists every directory that Ferry may create on a host, whatever its roles.
func ManagedDirectories(cluster *hosts.Cluster, host *hosts.Host) (directories []node.ManagedDirectory) {
	const shared = 0o777 | fs.ModeSticky
	accounts, roots := cluster.Accounts, slices.Concat([]string{string(cluster.Prefix)}, host.DataRoots, []string{cluster.LogDir})
	add := func(owner string, mode fs.FileMode, patterns []string, paths ...string) {
		for _, path := range paths {
			root := roots[slices.IndexFunc(roots, func(root string) bool { return strings.HasPrefix(path, root+"/") })]
			directories = append(directories, node.ManagedDirectory{Folder: node.Folder{Path: path, Owner: owner, Mode: mode}, Root: root, Patterns: patterns})
		}
	}
	add("", shared, tempPatterns, cluster.Prefix.Temp())
	for _, root := range host.DataRoots {
		paths := hostFolders(&hosts.Host{DataRoots: []string{root}})
		add(accounts.HDFS, 0o700, hdfsPatterns, slices.Concat(paths.NameDirs, paths.CheckpointDirs, paths.DataDirs, []string{paths.JournalDir})...)
		add(accounts.HDFS, 0o700, []string{"myid", "version-2"}, paths.ZooKeeperDir)
		add(accounts.Catalog, 0o700, catalogPatterns, root+catalogFolder)
		add(accounts.Compute, 0o755, shufflePatterns, paths.ShuffleDirs...)
		add(accounts.Compute, 0o755, workPatterns, paths.WorkDir)
		add("", shared, scratchPatterns, paths.ScratchDir)
	}
	add(accounts.Compute, 0o750, smokePatterns, cluster.LogDir+"/smoke")
	for _, daemon := range slices.Sorted(maps.Keys(daemonKinds)) {
		add(daemonKinds[daemon].account(daemon, accounts), 0o750, []string{daemon + ".log*", "tool.log"}, cluster.LogDir+"/"+daemon)
	}
	return directories
}

// ForeignPaths lists the paths that the plan writes to, and that exist though Ferry did not create them.
func (h *Host) ForeignPaths(prefix node.Prefix) []string {
	planned := slices.AppendSeq(prefix.ActivationFiles(), maps.Keys(h.Desired.SystemFiles))
	for _, folder := range h.Desired.Folders {
		planned = append(planned, folder.Path)
	}
	return slices.DeleteFunc(slices.Clone(h.Facts.ForeignPaths), func(path string) bool { return !slices.Contains(planned, path) })
}
