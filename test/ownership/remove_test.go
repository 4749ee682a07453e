package ownership

import (
	"testing"

	"ferry/test/lab"
)

func TestRemovedWorkerCanBePurged(t *testing.T) {
	c := newTestCluster(t, lab.Options{}, "master", "worker")
	// The placeholder stack cannot start, so it only supplies the data directories.
	stack, files := c.signer.BuildPlaceholderStack(), c.buildFilesBundle()
	const block = "/disk/ferry/hdfs/data/current/blk_1"
	for _, state := range []string{"member", "removed", "deleted from cluster.toml"} {
		t.Log("the worker's state before the purge:", state)
		c.runInstaller("apply", stack, "--no-start").OK()
		c.runScript("worker", "install -D /dev/null "+block)
		c.runInstaller("uninstall", "--yes").OK()
		c.runInstaller("apply", files).OK()
		if state != "member" {
			c.runInstaller("remove", "worker").Expect(0, "--purge-data")
		}
		if state == "deleted from cluster.toml" {
			c.omittedHost = "worker"
			c.runInstaller("apply").OK()
			c.omittedHost = ""
		}
		c.runInstaller("remove", "worker", "--purge-data").Expect(2, "--yes")
		c.runInstaller("remove", "master", "--purge-data", "--yes").Expect(2, "is a master")
		c.runScript("worker", "test -e "+block)
		c.runInstaller("remove", "worker", "--purge-data", "--yes").Expect(0, "are deleted")
		c.runScript("worker", "test ! -e /disk/ferry -a ! -e /var/log/ferry -a ! -e /opt/ferry/store")
		c.runScript("master", "test -d /disk/ferry/hdfs/name -a -e /opt/ferry/current")
		c.runInstaller("uninstall", "--yes").OK()
	}
}
