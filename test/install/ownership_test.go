package install

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"ferry/internal/content"
	"ferry/internal/node"
	"ferry/test/harness"
)

// daemonFiles are paths in the prefix that the daemons write, and userFiles paths beside them.
var (
	daemonFiles = []string{
		"data/hdfs/name/current/VERSION", "data/hdfs/name/current/fsimage_0", "data/hdfs/data/current/VERSION", "data/catalog/db/service.properties",
		"data/work/app-20260101000000-0000/0/stderr", "logs/namenode/namenode.log", "logs/namenode/namenode.log.audit.1",
	}
	userFiles = []string{
		"notes", "tmp/notes.txt", "data/mine", "data/work/model.py", "data/scratch/x.csv", "data/catalog/items.csv",
		"logs/history/2026.log", "logs/zookeeper/zk.log", "store/mine", "bundles/mine.tar", "written/report",
	}
)

func (w workstation) prefixPath(name string) string { return filepath.Join(w.dir, "ferry", name) }

func (w workstation) createFiles(names ...string) {
	w.Helper()
	for _, name := range names {
		if err := os.MkdirAll(filepath.Dir(w.prefixPath(name)), 0o755); err != nil {
			w.Fatal(err)
		}
		write(w.T, w.prefixPath(name), "clusterID=CID-1\n")
	}
}

func (w workstation) expectExistence(expected bool, patterns ...string) {
	w.Helper()
	for _, pattern := range patterns {
		if found, _ := filepath.Glob(w.prefixPath(pattern)); (found != nil) != expected {
			w.Errorf("%s exists: %t, expected %t", pattern, !expected, expected)
		}
	}
}

func (w workstation) applyStack() harness.Result {
	w.Helper()
	bundle := w.site.BuildPlaceholderStack()
	defer os.Remove(bundle)
	return w.trusting("apply", bundle, "--no-start", "--allow-older")
}

// removeOwnershipRecord leaves the prefix as the first release would have.
func (w workstation) removeOwnershipRecord() {
	w.Helper()
	if err := os.Remove(w.prefixPath(node.OwnershipFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		w.Fatal(err)
	}
}

// snapshotTree maps each path under root to its mode, size and modification time.
func snapshotTree(t *testing.T, root string) map[string]string {
	t.Helper()
	snapshot := map[string]string{}
	if err := filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			snapshot[path] = fs.FormatFileInfo(info)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return snapshot
}

func TestForeignPrefixIsNamedAndUnchanged(t *testing.T) {
	for _, name := range []string{"secret", "secret/key", "state.json", "ferry-install", "tmp/notes.txt", "data/hdfs/name/current/VERSION", "run/lock", "audit/2026/head.json", ".profile"} {
		t.Run(name, func(t *testing.T) {
			w := newWorkstation(t)
			w.createFiles(name)
			before := snapshotTree(t, w.dir)
			const message = "contains files that Ferry did not create"
			w.run("check").Expect(4, message)
			w.apply(1).Expect(4, message)
			w.run("uninstall", "--yes").Expect(4, message)
			w.run("uninstall", "--purge-data", "local").Expect(4, message)
			if after := snapshotTree(t, w.dir); !maps.Equal(before, after) {
				t.Errorf("the prefix changed from %v to %v", before, after)
			}
		})
	}
}

func TestUninstallDoesNotCreateThePrefix(t *testing.T) {
	w := newWorkstation(t)
	w.run("uninstall", "--purge-data", "local").Expect(0, "nothing is installed")
	w.expectExistence(false, ".")
}

func TestNewFileSystemIsAValidPrefix(t *testing.T) {
	w := newWorkstation(t)
	if err := os.MkdirAll(w.prefixPath("lost+found"), 0o700); err != nil {
		t.Fatal(err)
	}
	w.applyStack().OK()
	w.run("uninstall", "--purge-data", "local").OK()
	w.expectExistence(true, "lost+found")
	w.expectExistence(false, "data", "logs", "tmp", "store")
}

func TestUninstallDeletesOnlyFerrysFiles(t *testing.T) {
	for name, isRecorded := range map[string]bool{"with a record": true, "first release": false} {
		t.Run(name, func(t *testing.T) {
			w := newWorkstation(t)
			w.applyStack().OK()
			w.createFiles(daemonFiles...)
			w.createFiles(userFiles...)
			if !isRecorded {
				w.removeOwnershipRecord()
			}
			w.run("uninstall").Expect(2, "--yes")
			w.run("uninstall", "--purge-data", "--yes").Expect(2, "--purge-data local --local --prefix ")
			w.run("uninstall", "--purge-data", "other").Expect(2, "--purge-data local")
			w.expectExistence(true, "current")

			w.run("uninstall", "--yes").OK()
			w.expectExistence(false, "current", "state.json", "secret", "ferry-install", "blobs", "store/*-*", "bundles/*.json")
			w.expectExistence(true, daemonFiles...)
			w.createFiles("secret", "ferry-install")
			w.applyStack().Expect(4, w.prefixPath("secret"), w.prefixPath("ferry-install"))

			w.run("uninstall", "--purge-data", "local").Expect(0, w.prefixPath("data/work")+" was not deleted")
			w.expectExistence(false, append(daemonFiles, "data/hdfs", "logs/namenode")...)
			w.expectExistence(true, append(userFiles, "secret", "ferry-install")...)
			w.run("audit").Expect(0, "uninstall")
		})
	}
}

func TestDirectoryThatFerryDidNotCreateIsNeitherUsedNorPurged(t *testing.T) {
	w := newWorkstation(t)
	w.apply(1).OK()
	w.createFiles(daemonFiles...)
	w.applyStack().Expect(4, w.prefixPath("data/work"), w.prefixPath("logs/namenode"))
	w.expectExistence(false, "tmp")
	w.run("uninstall", "--purge-data", "local").OK()
	w.expectExistence(true, daemonFiles...)
}

func TestApplyAdoptsWhatTheFirstReleaseLeft(t *testing.T) {
	w := newWorkstation(t)
	w.applyAs(content.FormatTarGz, 1).Expect(1) // a number cannot be unpacked
	w.removeOwnershipRecord()
	w.applyStack().OK()
	w.createFiles(daemonFiles...)
	w.run("uninstall", "--yes").OK()
	w.removeOwnershipRecord()
	w.applyStack().OK()
	w.expectExistence(true, daemonFiles...)
	w.run("uninstall", "--purge-data", "local").OK()
	w.expectExistence(false, "data", "logs")
}

func TestPurgeDoesNotFollowSymlinks(t *testing.T) {
	w := newWorkstation(t)
	w.applyStack().OK()
	w.createFiles(daemonFiles...)
	outside := t.TempDir()
	for _, name := range []string{"data/hdfs", "data/work", "logs", "store", "blobs"} {
		target := filepath.Join(outside, filepath.Base(name))
		if err := errors.Join(os.Rename(w.prefixPath(name), target), os.Symlink(target, w.prefixPath(name))); err != nil {
			t.Fatal(err)
		}
	}
	before := snapshotTree(t, outside)
	w.run("uninstall", "--purge-data", "local").Expect(0, "symbolic link")
	if after := snapshotTree(t, outside); !maps.Equal(before, after) {
		t.Errorf("the links' targets changed from %v to %v", before, after)
	}
}
