package preflight

import (
	"slices"
	"strconv"

	"ferry/internal/content"
	"ferry/internal/node"
	"ferry/internal/term"
	"ferry/templates"
)

const (
	// workingRoom is kept free for logs, configs and the first jobs.
	workingRoom = 256 << 20
	// fullPercent is where YARN stops using a disk, unless fullnessKey is set.
	fullPercent = 90
	fullnessKey = "yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage"
	// bytesPerInode is a low guess at the mean size of an unpacked file.
	bytesPerInode = 32 << 10
)

// unpackedSize is a high guess: a bundle carries archives as they were published, and they state no total.
func unpackedSize(artifact content.Artifact) int64 {
	switch {
	case artifact.Place.Format == content.FormatCopy:
		return artifact.Size
	case artifact.Kind == content.KindWheel || artifact.Kind == content.KindPython || artifact.Place.Format == content.FormatConda:
		return 4 * artifact.Size
	}
	return 2 * artifact.Size
}

func space(s *subject) {
	changes := s.Changes()
	if len(changes.Trees) == 0 {
		return
	}
	bytes, inodes := changes.SendBytes()+workingRoom, int64(len(changes.Send))
	for _, tree := range changes.Trees {
		for _, artifact := range tree.Artifacts {
			bytes += unpackedSize(artifact)
			if inodes++; artifact.Place.Format != content.FormatCopy {
				inodes += unpackedSize(artifact) / bytesPerInode
			}
		}
	}
	prefix := string(s.plan.Cluster.Prefix)
	disk := s.Facts.Folders[prefix]
	if disk.Free < bytes {
		s.fail("%s has %s free, and the install needs about %s", disk.Mount, term.Bytes(disk.Free), term.Bytes(bytes)).fix("free space there, or choose another prefix than %s", prefix)
	}
	if disk.FreeInodes >= 0 && disk.FreeInodes < inodes {
		s.fail("%s has %d inodes free, and the install needs about %d", disk.Mount, disk.FreeInodes, inodes).fix("remove files there, or choose another prefix than %s", prefix)
	}
	if !s.Share.Worker {
		return
	}
	for _, root := range s.DataRoots {
		data := s.Facts.Folders[root]
		if data.Mount == disk.Mount {
			data.Used, data.Free = data.Used+bytes, data.Free-bytes
		}
		s.judgeFullness(data)
	}
}

func (s *subject) judgeFullness(data node.FolderFacts) {
	const remedy = "free space there, or set data_dirs to other disks"
	if s.Desired.State.Service(node.NodeManager) == nil {
		if percent := 100 * data.Used / max(data.Used+data.Free, 1); percent >= fullPercent {
			s.warn("%s will be %d%% full; HDFS and YARN stop using a disk that full", data.Mount, percent).fix(remedy)
		}
		return
	}
	limit, err := strconv.ParseFloat(s.Config[templates.YARNSite][fullnessKey], 64)
	if err != nil {
		limit = fullPercent
	}
	if percent := 100 * (data.Used + data.Reserved) / max(data.Used+data.Reserved+data.Free, 1); float64(percent) >= limit {
		s.fail("%s will be %d%% full as YARN counts, with root's reserve; it stops using a disk at %g%%", data.Mount, percent, limit).fix(remedy)
	}
}

func mounts(s *subject) {
	cluster := s.plan.Cluster
	prefix := string(cluster.Prefix)
	if disk := s.Facts.Folders[prefix]; disk.NoExec {
		s.fail("%s is mounted noexec, so nothing under %s could run", disk.Mount, prefix).fix("choose another prefix, or remount it with exec")
	}
	folders := []string{prefix}
	if s.hasDaemons() {
		folders = slices.Concat(folders, []string{cluster.LogDir}, s.DataRoots)
	}
	for _, path := range folders {
		switch folder := s.Facts.Folders[path]; {
		case folder.Unmounted != "":
			s.fail("%s is in /etc/fstab but not mounted, so %s would land on the disk below it", folder.Unmounted, path).fix("run 'mount %s'", folder.Unmounted)
		case folder.ReadOnly:
			s.fail("%s cannot write to %s", s.Facts.User, path).fix("make it writable, or choose another folder")
		case folder.NoExec && slices.Contains(s.DataRoots, path) && s.Desired.State.Service(node.NodeManager) != nil:
			s.fail("%s is mounted noexec, and YARN's containers load native libraries from %s", folder.Mount, path).fix("remount it with exec, or set data_dirs to other disks")
		case folder.Closed != "" && cluster.Root:
			s.fail("Ferry's accounts may not enter %s, on the way to %s", folder.Closed, path).fix("run 'chmod o+x %s'", folder.Closed)
		}
	}
}

// storage shows the problems of HDFS's data as a whole on the first host, and a host's own on that host.
func storage(s *subject) {
	problems := s.StorageProblems()
	if s.speaksForCluster() {
		if _, err := s.plan.Storage(); err != nil {
			problems = append(problems, err)
		}
	}
	for _, problem := range problems {
		s.findings = append(s.findings, failure("", problem))
	}
}
