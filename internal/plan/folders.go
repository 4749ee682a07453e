package plan

import (
	"slices"

	"ferry/hosts"
	"ferry/internal/node"
	"ferry/templates"
)

// Where each kind of data goes under a data root.
const (
	nameFolder       = "/hdfs/name"
	checkpointFolder = "/hdfs/checkpoint"
	blockFolder      = "/hdfs/data"
	journalFolder    = "/hdfs/journal"
)

// hostFolders spreads a host's data over its disks. The namespace is small and precious, so it is kept twice.
func hostFolders(host *hosts.Host) templates.Host {
	under := func(roots []string, folder string) []string {
		paths := make([]string, len(roots))
		for i, root := range roots {
			paths[i] = root + folder
		}
		return paths
	}
	first, firstTwo := host.DataRoots[0], host.DataRoots[:min(2, len(host.DataRoots))]
	return templates.Host{
		NameDirs: under(firstTwo, nameFolder), CheckpointDirs: under(firstTwo, checkpointFolder),
		DataDirs: under(host.DataRoots, blockFolder), ShuffleDirs: under(host.DataRoots, "/shuffle"),
		JournalDir: first + journalFolder, ZooKeeperDir: first + "/zookeeper",
		WorkDir: first + "/work", ScratchDir: first + "/scratch",
	}
}

// storage lists the folders in which a host keeps HDFS's data.
func (t *Topology) storage(host *hosts.Host) []string {
	folders := hostFolders(host)
	byDaemon := map[string][]string{
		node.NameNode: folders.NameDirs, node.SecondaryNameNode: folders.CheckpointDirs,
		node.DataNode: folders.DataDirs, node.JournalNode: {folders.JournalDir},
	}
	var paths []string
	for _, daemon := range t.daemons(host) {
		paths = append(paths, byDaemon[daemon]...)
	}
	return paths
}

// folders lists what daemons and users write to. Their parents belong to root.
func (t *Topology) folders(host *hosts.Host) []node.Folder {
	if !t.hasDaemons() {
		return nil
	}
	cluster, own, daemons := t.Cluster, hostFolders(host), t.daemons(host)
	paths := append(t.storage(host), cluster.Prefix.Temp(), t.catalogDir(host))
	if slices.Contains(daemons, node.ZooKeeper) {
		paths = append(paths, own.ZooKeeperDir)
	}
	if slices.Contains(t.Workers, host) {
		paths = slices.Concat(paths, own.ShuffleDirs, []string{own.WorkDir})
	}
	if t.isEdge(host) {
		paths = append(paths, own.ScratchDir, cluster.LogDir+"/smoke")
	}
	for _, daemon := range daemons {
		paths = append(paths, cluster.LogDir+"/"+daemon)
	}
	var folders []node.Folder
	for _, directory := range ManagedDirectories(cluster, host) {
		if slices.Contains(paths, directory.Path) {
			folders = append(folders, directory.Folder)
		}
	}
	return folders
}
