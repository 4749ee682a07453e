package plan

import (
	"ferry/internal/node"
	"ferry/templates"
)

// daemon says how to run one kind of service.
type daemon struct {
	title string
	class string
	// launcher is the template of its run script.
	launcher string
	// compute marks the daemons that run, or read the output of, users' code.
	compute bool
	// ports are keys of hosts.Ports. The daemon is ready once the first accepts connections.
	ports    []string
	settings []string
	files    []string
}

const (
	hadoopLauncher   = "run-hadoop"
	sparkLauncher    = "run-spark"
	firewallLauncher = "run-firewall"
)

var (
	hdfsSettings  = []string{templates.HadoopEnv, templates.CoreSite, templates.HDFSSite, templates.HadoopPolicy}
	yarnSettings  = []string{templates.HadoopEnv, templates.CoreSite, templates.HDFSSite, templates.HadoopPolicy, templates.YARNSite}
	sparkSettings = []string{templates.SparkEnv, templates.SparkDefaults}
)

func hadoopDaemon(title, class string, settings []string, ports ...string) daemon {
	return daemon{title: title, class: "org.apache." + class, launcher: hadoopLauncher, ports: ports, settings: settings, files: []string{"log4j.properties"}}
}

func yarnDaemon(title, class string, ports ...string) daemon {
	d := hadoopDaemon(title, "hadoop.yarn.server."+class, yarnSettings, ports...)
	d.compute = true
	return d
}

func sparkDaemon(title, class string, ports ...string) daemon {
	return daemon{title: title, class: "org.apache.spark.deploy." + class, launcher: sparkLauncher, compute: true, ports: ports,
		settings: sparkSettings, files: []string{"log4j2-daemon.properties"}}
}

func (d daemon) withFiles(files ...string) daemon {
	d.files = append(files, d.files...)
	return d
}

func (d daemon) withSettings(settings ...string) daemon {
	d.settings = append(settings, d.settings...)
	return d
}

var daemonKinds = map[string]daemon{
	node.Firewall: {title: "firewall", launcher: firewallLauncher},
	node.Pages:    {title: "read-only pages", launcher: "run-pages", compute: true, ports: []string{"pages"}},
	node.ZooKeeper: hadoopDaemon("ZooKeeper server", "zookeeper.server.quorum.QuorumPeerMain", []string{templates.HadoopEnv},
		"zookeeper", "zookeeper_peer", "zookeeper_election").withFiles("zoo.cfg"),
	node.JournalNode: hadoopDaemon("JournalNode", "hadoop.hdfs.qjournal.server.JournalNode", hdfsSettings, "journalnode", "journalnode_web"),
	node.NameNode: hadoopDaemon("NameNode", "hadoop.hdfs.server.namenode.NameNode", hdfsSettings,
		"namenode", "namenode_web"),
	node.ZKFC: hadoopDaemon("failover controller", "hadoop.hdfs.tools.DFSZKFailoverController", hdfsSettings, "zkfc"),
	node.SecondaryNameNode: hadoopDaemon("SecondaryNameNode", "hadoop.hdfs.server.namenode.SecondaryNameNode", hdfsSettings,
		"secondarynamenode_web"),
	node.DataNode: hadoopDaemon("DataNode", "hadoop.hdfs.server.datanode.DataNode", hdfsSettings, "datanode_ipc", "datanode", "datanode_web"),
	node.ResourceManager: yarnDaemon("ResourceManager", "resourcemanager.ResourceManager", "resourcemanager_web", "resourcemanager",
		"resourcemanager_scheduler", "resourcemanager_tracker", "resourcemanager_admin").withSettings(templates.CapacityScheduler),
	node.NodeManager: yarnDaemon("NodeManager", "nodemanager.NodeManager", "nodemanager_web", "nodemanager", "nodemanager_localizer").withFiles("hosts"),
	node.SparkMaster: sparkDaemon("Spark master", "master.Master", "spark_master_web", "spark_master"),
	node.SparkWorker: sparkDaemon("Spark worker", "worker.Worker", "spark_worker_web", "spark_worker").withFiles("log4j2.properties"),
	node.HistoryServer: sparkDaemon("Spark history server", "history.HistoryServer",
		"history_web").withSettings(templates.CoreSite, templates.HDFSSite),
	node.Catalog: {
		title: "table catalog", launcher: "run-catalog", ports: []string{"catalog"},
		settings: []string{templates.SparkEnv, templates.CoreSite, templates.HDFSSite, templates.HiveSite}, files: []string{"Catalog.java", "log4j2-daemon.properties"},
	},
}

func (d daemon) account(name string, accounts node.Accounts) string {
	switch {
	case d.launcher == firewallLauncher:
		return ""
	case name == node.Catalog:
		return accounts.Catalog
	case d.compute:
		return accounts.Compute
	}
	return accounts.HDFS
}
