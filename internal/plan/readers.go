package plan

import (
	"slices"
	"strings"

	"ferry/hosts"
	"ferry/internal/node"
	"ferry/templates"
)

// readers says which daemons read the settings that start with some prefixes.
type readers struct {
	daemons  []string
	prefixes []string
}

var (
	nobody    = []string{}
	everybody []string
)

// knownReaders is tried in order. A setting that it does not know goes to every daemon that has the file.
var knownReaders = map[string][]readers{
	templates.SparkDefaults: {
		{[]string{node.SparkWorker}, []string{"spark.executor.logs.", "spark.worker.cleanup.", "spark.worker.resource"}},
		{[]string{node.SparkMaster}, []string{"spark.deploy."}},
		{[]string{node.HistoryServer}, []string{"spark.history.", "spark.hadoop.", "spark.sql.ui."}},
		{nobody, []string{
			"spark.sql.", "spark.executor.", "spark.executorEnv.", "spark.driver.", "spark.pyspark.", "spark.python.", "spark.jars",
			"spark.dynamicAllocation.", "spark.default.", "spark.kryo", "spark.serializer", "spark.yarn.", "spark.speculation",
			"spark.task.", "spark.memory.", "spark.cores.max", "spark.scheduler.", "spark.locality.", "spark.databricks.", "spark.eventLog.",
		}},
	},
	templates.HDFSSite: {
		{everybody, []string{
			"dfs.namenode.rpc-", "dfs.namenode.servicerpc-", "dfs.namenode.lifeline.", "dfs.namenode.http", "dfs.namenode.kerberos.",
			"dfs.datanode.kerberos.", "dfs.datanode.socket.", "dfs.datanode.http", "dfs.datanode.peer.", "dfs.datanode.fileio.",
			"dfs.datanode.outliers.", "dfs.datanode.max.nodes.", "dfs.datanode.max.disks.",
		}},
		{nobody, []string{"dfs.blocksize"}},
		{[]string{node.NameNode}, []string{"dfs.replication"}},
		{[]string{node.NameNode, node.SecondaryNameNode, node.ZKFC, node.JournalNode}, []string{"dfs.namenode."}},
		{[]string{node.DataNode}, []string{"dfs.datanode."}},
	},
	templates.CoreSite: {
		{[]string{node.NameNode}, []string{"fs.trash."}},
		// HDFS's daemons use no object store, and would serve its credentials at /conf.
		{[]string{node.HistoryServer, node.Catalog, node.ResourceManager, node.NodeManager}, []string{
			"fs.s3a.", "fs.azure.", "fs.adl.", "fs.gs.", "fs.oss.", "fs.obs.", "fs.cosn.", "fs.swift.", "fs.ftp.", "fs.sftp.",
		}},
	},
	templates.YARNSite: {
		{[]string{node.ResourceManager}, []string{"yarn.scheduler.", "yarn.resourcemanager.scheduler.", "yarn.resourcemanager.max-completed-"}},
		{[]string{node.NodeManager}, []string{
			"yarn.nodemanager.resource.", "yarn.nodemanager.disk-health-", "yarn.nodemanager.localizer.", "yarn.nodemanager.delete.",
			"yarn.nodemanager.vmem-", "yarn.nodemanager.env-",
		}},
	},
}

// readBy keeps the overrides that a daemon reads, so that no other restarts it.
func readBy(daemon string, all hosts.Overrides) hosts.Overrides {
	read := hosts.Overrides{}
	for file, settings := range all {
		read[file] = map[string]string{}
		for key, value := range settings {
			if daemons := readersOf(file, key); daemons == nil || slices.Contains(daemons, daemon) {
				read[file][key] = value
			}
		}
	}
	return read
}

func readersOf(file, key string) []string {
	for _, rule := range knownReaders[file] {
		if slices.ContainsFunc(rule.prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
			return rule.daemons
		}
	}
	return everybody
}
