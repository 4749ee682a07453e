package hosts

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ferry/internal/fault"
)

// loadOverride loads a cluster with the top-level keys in top and one override, given as "FILE KEY VALUE", on line 7.
func loadOverride(t *testing.T, top, override string) (key string, cluster *Cluster, err error) {
	t.Helper()
	fields := strings.SplitN(override, " ", 3)
	cluster, err = load(t, fmt.Sprintf("%s\n%s[config.%s]\n%q = %q\n", top, oneHost, fields[0], fields[1], fields[2]))
	return fields[1], cluster, err
}

func requireRefused(t *testing.T, top, override string) {
	t.Helper()
	key, _, err := loadOverride(t, top, override)
	if fault.CodeOf(err) != fault.CodeInput || !strings.Contains(err.Error(), ":7: ") || !strings.Contains(err.Error(), key) || !strings.Contains(err.Error(), "fix: ") {
		t.Errorf("%s: expected an error with the line, the key and a fix, got %v", override, err)
	}
}

func requirePermitted(t *testing.T, top, override string) {
	t.Helper()
	if _, cluster, err := loadOverride(t, top, override); err != nil {
		t.Errorf("%s: %v", override, err)
	} else if cluster.HadoopConflicts != nil {
		t.Errorf("%s: %v", override, cluster.HadoopConflicts)
	}
}

func TestOverridesOfDerivedSettingsAreRefusedByEveryRoute(t *testing.T) {
	for _, override := range []string{
		"spark-defaults spark.master yarn",
		"spark-defaults spark.master spark://old:7077",
		"spark-defaults spark.driver.host 0.0.0.0",
		"spark-defaults spark.driver.bindAddress 0.0.0.0",
		"spark-defaults spark.eventLog.dir hdfs://old:54310/logs",
		"spark-defaults spark.eventLog.compression.codec lz4",
		"spark-defaults spark.history.fs.logDirectory /logs",
		"spark-defaults spark.driver.log.dfsDir /logs",
		"spark-defaults spark.sql.warehouse.dir /warehouse",
		"spark-defaults spark.yarn.historyServer.address old:18080",
		"spark-defaults spark.ferry.submission S",
		"yarn-site yarn.nodemanager.remote-app-log-dir /logs",
		"yarn-site yarn.log-aggregation.TFile.remote-app-log-dir /logs",
		"hive-site hive.metastore.warehouse.dir /warehouse",
		"core-site hadoop.caller.context.enabled false",
		// Nameservice and failover.
		"hdfs-site dfs.ha.namenodes.ferry a,b",
		"hdfs-site dfs.nameservices ferry,other",
		"hdfs-site dfs.nameservice.id other",
		"hdfs-site dfs.client.failover.proxy.provider.ferry Other",
		"hdfs-site dfs.ha.automatic-failover.enabled.ferry false",
		// Endpoints.
		"hdfs-site dfs.http.policy HTTPS_ONLY",
		"hdfs-site dfs.datanode.https.address 0.0.0.0:9865",
		"hdfs-site dfs.namenode.servicerpc-address a:8021",
		"hdfs-site dfs.namenode.lifeline.rpc-address a:8022",
		"hdfs-site dfs.namenode.rpc-address.auxiliary-ports 9000",
		"hdfs-site dfs.namenode.http-bind-host 127.0.0.1",
		"yarn-site yarn.web-proxy.address a:9046",
		"spark-defaults spark.master.ui.port 8088",
		"spark-defaults spark.master.rest.enabled true",
		"spark-defaults spark.ssl.enabled true",
		// Prefixes that Spark forwards.
		"spark-defaults spark.hadoop.fs.defaultFS hdfs://old:9000",
		"spark-defaults spark.hadoop.dfs.nameservices other",
		"spark-defaults spark.hadoop.yarn.resourcemanager.hostname old",
		"spark-defaults spark.hadoop.javax.jdo.option.ConnectionURL jdbc:derby:x",
		"spark-defaults spark.hive.metastore.uris thrift://old:9083",
		"spark-defaults spark.executorEnv.SPARK_LOCAL_IP 127.0.0.1",
		"spark-defaults spark.yarn.appMasterEnv.HADOOP_USER_NAME hdfs",
		// Another file.
		"hdfs-site fs.defaultFS hdfs://old:9000",
		"core-site dfs.namenode.name.dir /data",
		"core-site dfs.replication 1",
		"hive-site yarn.resourcemanager.address old:8032",
		"hadoop-env SPARK_MASTER_HOST old",
		// Deprecated names and suffixes.
		"core-site fs.default.name hdfs://old:9000",
		"hdfs-site dfs.data.dir /data",
		"hdfs-site dfs.http.address a:50070",
		"spark-defaults spark.hadoop.fs.default.name hdfs://old:9000",
		"hdfs-site dfs.namenode.name.dir.ferry.primary /data",
		"hdfs-site dfs.namenode.servicerpc-address.ferry.nn1 a:8021",
		"hdfs-site dfs.namenode.http-address.other.nn1 old:9870",
		"yarn-site yarn.resourcemanager.address.primary old:8032",
		// Options and variables.
		"spark-env SPARK_DAEMON_JAVA_OPTS -Xss1m -Dspark.history.fs.logDirectory=/logs",
		"spark-env SPARK_SUBMIT_OPTS '-Dspark.hadoop.fs.default.name=hdfs://old:9000'",
		"spark-env JAVA_TOOL_OPTIONS -Dspark.driver.host=old",
		"spark-env PYSPARK_SUBMIT_ARGS --master  yarn pyspark-shell",
		"spark-env PYSPARK_SUBMIT_ARGS --conf spark.eventLog.dir=/logs pyspark-shell",
		"spark-defaults spark.driver.extraJavaOptions -Dspark.driver.port=1234",
		"hadoop-env HADOOP_OPTS -Dlog4j.configuration=file:/etc/log4j.properties",
		"spark-env MASTER spark://old:7077",
		"spark-env SPARK_PUBLIC_DNS old",
		"spark-env SPARK_CONF_DIR /etc/spark",
		"hadoop-env JAVA_HOME /usr/lib/jvm/default",
	} {
		requireRefused(t, "", override)
	}
}

func TestOtherOverridesArePermitted(t *testing.T) {
	for _, override := range []string{
		"spark-defaults spark.sql.shuffle.partitions 600",
		"spark-defaults spark.history.fs.cleaner.maxAge 30d",
		"spark-defaults spark.eventLog.enabled false",
		"spark-defaults spark.eventLog.dir hdfs:///spark/events",
		"spark-defaults spark.ui.reverseProxy true",
		"spark-defaults spark.deploy.recoveryMode FILESYSTEM",
		"spark-defaults spark.hadoop.fs.s3a.endpoint store:9000",
		"spark-defaults spark.hadoop.dfs.replication 2",
		"spark-defaults spark.hadoop.dfs.nameservices ferry, other",
		"spark-defaults spark.hadoop.dfs.ha.namenodes.other nn1,nn2",
		"spark-defaults spark.hadoop.dfs.namenode.rpc-address.other.nn1 other:8020",
		"spark-defaults spark.hadoop.dfs.client.failover.proxy.provider.other Provider",
		"spark-defaults spark.executorEnv.JAVA_HOME /opt/jdk21",
		"spark-defaults spark.driver.extraJavaOptions -Dlog4j.configuration=file:log4j.properties -XX:+UseG1GC",
		"core-site ferry.job-logs.retain-days 0",
		"hdfs-site dfs.replication 1",
		"hdfs-site dfs.datanode.du.reserved.pct 25",
		"hdfs-site dfs.datanode.data.dir.perm 750",
		"hdfs-site dfs.namenode.name.dir.restore true",
		"hdfs-site dfs.datanode.use.datanode.hostname false",
		"hdfs-site dfs.http.policy HTTP_ONLY",
		"spark-env OMP_NUM_THREADS 1",
		"spark-env SPARK_DAEMON_MEMORY 2g",
		"spark-env SPARK_DAEMON_JAVA_OPTS -Dspark.worker.timeout=120",
		"hadoop-env HADOOP_HEAPSIZE_MAX 4g",
		"hadoop-env HADOOP_OPTS -XX:+UseG1GC -javaagent:/opt/profiler.jar=interval=10",
		"hadoop-env HADOOP_OPTS -agentlib:jdwp=transport=dt_socket,server=y,address=127.0.0.1:5005",
	} {
		requirePermitted(t, "", override)
		requirePermitted(t, "firewall = 'site'", override)
	}
	requirePermitted(t, "scheduler = 'yarn'", "spark-defaults spark.master yarn")
}

func TestExtraPortsRequireFerrysFirewall(t *testing.T) {
	for _, override := range []string{
		"spark-defaults spark.shuffle.service.enabled true",
		"yarn-site yarn.nodemanager.aux-services mapreduce_shuffle",
		"hadoop-env HADOOP_OPTS -Dcom.sun.management.jmxremote.port=9010",
		"hadoop-env HADOOP_OPTS -javaagent:/opt/exporter.jar=9404:/etc/exporter.yaml",
		"spark-env SPARK_DAEMON_JAVA_OPTS -agentlib:jdwp=transport=dt_socket,server=y,address=*:5005",
		"spark-env JAVA_TOOL_OPTIONS -Xrunjdwp:transport=dt_socket,server=y,address=5005",
	} {
		requirePermitted(t, "", override)
		requireRefused(t, "firewall = 'site'", override)
	}
}

func TestTwoMastersRequireZooKeeperRecovery(t *testing.T) {
	_, err := load(t, oneHost+"[[host]]\nname = 'b'\nroles = 'master'\n[host.config.spark-defaults]\nspark.deploy.recoveryMode = 'FILESYSTEM'")
	if err == nil || !strings.Contains(err.Error(), "spark.deploy.recoveryMode") {
		t.Errorf("got %v", err)
	}
}

func TestStoredConflictsAreReplaced(t *testing.T) {
	stored := Overrides{
		"spark-defaults": {"spark.eventLog.dir": "file:///logs", "spark.sql.shuffle.partitions": "3"},
		"spark-env":      {"SPARK_DAEMON_JAVA_OPTS": "-Xss1m -Dspark.master.ui.port=80"},
		"core-site":      {"fs.default.name": "hdfs://old:9000"},
	}
	current := Overrides{"spark-defaults": {"spark.sql.shuffle.partitions": "5"}, "spark-env": {"SPARK_DAEMON_JAVA_OPTS": "-Xss1m"}}
	expected := Overrides{"spark-defaults": {"spark.sql.shuffle.partitions": "3"}, "spark-env": {"SPARK_DAEMON_JAVA_OPTS": "-Xss1m"}}
	actual, replaced := new(Cluster).ReplaceConflicts(stored, current, true)
	if diff := cmp.Diff(expected, actual); diff != "" || len(replaced) != 3 || !strings.Contains(replaced[0], "fs.default.name") {
		t.Errorf("%s replaced: %q", diff, replaced)
	}
}
