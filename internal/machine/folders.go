package machine

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"

	"ferry/internal/node"
)

var clusterIDLine = regexp.MustCompile(`(?m)^clusterID=(\S+)`)

func describeFolders(paths []string) (map[string]node.FolderFacts, error) {
	mounts, err := mountinfo.GetMounts(nil)
	if err != nil {
		return nil, err
	}
	var mounted []string
	for _, mount := range mounts {
		mounted = append(mounted, mount.Mountpoint)
	}
	expected, err := fstabMountPoints()
	if err != nil {
		return nil, err
	}
	described := map[string]node.FolderFacts{}
	for _, path := range paths {
		var facts node.FolderFacts
		existing, rest := nearestExisting(path)
		var volume unix.Statfs_t
		if err := unix.Statfs(existing, &volume); err != nil {
			return nil, &fs.PathError{Op: "statfs", Path: existing, Err: err}
		}
		facts.Used, facts.Free, facts.FreeInodes = int64(volume.Blocks-volume.Bfree)*volume.Bsize, int64(volume.Bavail)*volume.Bsize, int64(volume.Ffree)
		facts.Reserved = int64(volume.Bfree-volume.Bavail) * volume.Bsize
		if volume.Files == 0 {
			facts.FreeInodes = -1
		}
		facts.NoExec = volume.Flags&unix.ST_NOEXEC != 0
		facts.ReadOnly = unix.Access(existing, unix.W_OK) != nil
		facts.Mount, facts.Closed = deepest(mounted, existing), closedAncestor(existing)
		if listed := deepest(expected, filepath.Join(existing, rest)); !slices.Contains(mounted, listed) {
			facts.Unmounted = listed
		}
		if facts.Exists = rest == ""; facts.Exists {
			// A folder that cannot be read counts as not empty, which rules out formatting.
			_ = asOwnerOf(path, func() error { return inspectContents(path, &facts) })
		}
		described[path] = facts
	}
	return described, nil
}

// nearestExisting splits a path into the real path of its deepest part that exists, and the rest.
func nearestExisting(path string) (existing, rest string) {
	for {
		real, err := filepath.EvalSymlinks(path)
		if err == nil {
			return real, rest
		}
		path, rest = filepath.Dir(path), filepath.Join(filepath.Base(path), rest)
	}
}

// deepest returns the longest of the mount points that holds path.
func deepest(points []string, path string) string {
	found := ""
	for _, point := range points {
		if len(point) > len(found) && strings.HasPrefix(path+"/", strings.TrimSuffix(point, "/")+"/") {
			found = point
		}
	}
	return found
}

func closedAncestor(path string) string {
	for ; path != "/"; path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && info.Mode()&0o001 == 0 {
			return path
		}
	}
	return ""
}

func fstabMountPoints() ([]string, error) {
	text, err := readText("/etc/fstab")
	var points []string
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); len(fields) >= 3 && !strings.HasPrefix(fields[0], "#") {
			if real, err := filepath.EvalSymlinks(fields[1]); err == nil {
				fields[1] = real
			}
			points = append(points, filepath.Clean(fields[1]))
		}
	}
	return points, err
}

func inspectContents(path string, facts *node.FolderFacts) error {
	// A JournalNode keeps its data one level down, under the name service.
	for _, pattern := range []string{"current/VERSION", "*/current/VERSION"} {
		versions, _ := fs.Glob(os.DirFS(path), pattern)
		if len(versions) > 0 && facts.ClusterID == "" {
			facts.Version = string(readStart(filepath.Join(path, versions[0])))
			if match := clusterIDLine.FindStringSubmatch(facts.Version); match != nil {
				facts.ClusterID = match[1]
			}
		}
	}
	has := func(patterns ...string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			found, _ := fs.Glob(os.DirFS(path), pattern)
			return len(found) > 0
		})
	}
	facts.RollbackImage = has("current/fsimage_rollback_*")
	return withFolder(path, func(folder *os.File) error {
		names, err := folder.Readdirnames(4)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		// A daemon that a boot started before HDFS was formatted leaves only its lock.
		names = slices.DeleteFunc(names, func(name string) bool { return name == "in_use.lock" })
		facts.Empty = len(names) == 0
		facts.Husk = len(names) == 1 && (names[0] == "current" || names[0] == "ferry") && has("current", "ferry/current") &&
			!has("current/fsimage_*", "current/edits*", "current/BP-*", "ferry/current/edits*", "ferry/previous*")
		return nil
	})
}

// readStart returns the first bytes of a file that another account controls, without ever blocking.
func readStart(path string) []byte {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	start := make([]byte, 4096)
	n, _ := file.ReadAt(start, 0)
	return start[:n]
}
