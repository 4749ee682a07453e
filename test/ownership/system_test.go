package ownership

import (
	"testing"

	"ferry/test/lab"
)

func TestSiteFilesAndUnitsSurviveEveryCommand(t *testing.T) {
	c := newTestCluster(t, lab.Options{}, "master", "worker")
	c.header = "log_dir = '/var/log'"
	stack := c.signer.BuildPlaceholderStack()
	// ferry-backup.service began as a copy of one of Ferry's units.
	c.runScript("worker", `cd /etc/systemd/system
		printf '# Written by Ferry.\n[Service]\nExecStart=/bin/sleep infinity\n[Install]\nWantedBy=multi-user.target\n' >ferry-backup.service
		mkdir ferry-backup.service.d; printf '[Service]\nNice=5\n' >ferry-backup.service.d/nice.conf
		systemctl enable --now ferry-backup.service
		mkdir -p /var/log/zookeeper /disk/ferry/work.new /disk/ferry/catalog/db
		touch /var/log/zookeeper/zookeeper.log /disk/ferry/work.new/model.py /disk/ferry/catalog/db/items.csv`)
	const describeSiteFiles = `systemctl is-enabled ferry-backup.service; systemctl is-active ferry-backup.service; systemctl show -p MainPID ferry-backup.service
		ls -lR --full-time /etc/systemd/system/ferry-backup.* /var/log/zookeeper /disk/ferry/work.new /disk/ferry/catalog`
	before := c.runScript("worker", describeSiteFiles)
	expectUnchanged := func() {
		t.Helper()
		if after := c.runScript("worker", describeSiteFiles); after != before {
			t.Fatalf("the site's files changed from\n%s\nto\n%s", before, after)
		}
	}

	conflicts := []string{"/etc/systemd/system/ferry-datanode.service", "/etc/profile.d/ferry.sh", "/var/log/datanode", "/disk/ferry/work"}
	c.runScript("worker", `mkdir /var/log/datanode /disk/ferry/work
		for path in /etc/systemd/system/ferry-datanode.service /etc/profile.d/ferry.sh /disk/ferry/work/model.py; do echo '# site' >$path; done`)
	c.runInstaller("check", stack).Expect(4, conflicts...)
	c.runInstaller("apply", stack, "--no-start").Expect(4, conflicts...)
	c.runInstaller("uninstall", "--purge-data", "lab").OK()
	c.runScript("worker", `test ! -e /opt/ferry
		rm /etc/systemd/system/ferry-datanode.service /etc/profile.d/ferry.sh /disk/ferry/work/model.py; rmdir /var/log/datanode /disk/ferry/work`)

	c.runInstaller("apply", stack, "--no-start").OK()
	c.runInstaller("apply", "--no-start", "--repair").Expect(0, "Nothing changed")
	expectUnchanged()

	// A unit of Ferry's stays Ferry's after an edit.
	c.runScript("worker", `sed -i '/Written by Ferry/d' /etc/systemd/system/ferry-datanode.service
		mkdir /disk/ferry/hdfs/data/current; touch /var/log/datanode/datanode.log`)
	c.runInstaller("uninstall", "--purge-data", "lab").OK()
	expectUnchanged()
	c.runScript("worker", `for path in /etc/systemd/system/ferry-{datanode,firewall}.service /etc/profile.d/ferry.sh /disk/ferry/{hdfs,work} /var/log/{datanode,.ferry-owned}; do test ! -e $path; done`)
	c.runScript("master", "test ! -e /disk/ferry")
}
