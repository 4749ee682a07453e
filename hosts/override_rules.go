package hosts

import (
	"regexp"
	"slices"
	"strings"

	"ferry/internal/content"
	"ferry/templates"
)

// overrideRule refuses the settings whose whole name matches a pattern.
type overrideRule struct {
	names *regexp.Regexp
	// permits reports whether an assignment is harmless in a cluster. If it is nil, none is.
	permits permission
	// permitsWithoutHadoop permits further assignments if the bundle has no Hadoop.
	permitsWithoutHadoop permission
	reason, hint         string
}

type permission func(*Cluster, assignment) bool

func matchNames(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join(patterns, "|") + `)$`)
}

func permitValues(values ...string) permission {
	return func(_ *Cluster, a assignment) bool {
		return slices.ContainsFunc(values, func(value string) bool { return strings.EqualFold(value, a.value) })
	}
}

func permitHDFSDirectory(directory string) permission {
	return func(_ *Cluster, a assignment) bool { return strings.TrimSuffix(a.value, "/") == "hdfs://"+directory }
}

// permitOtherStorage permits a URI with an explicit scheme other than hdfs, such as a shared mount's file:///.
func permitOtherStorage(_ *Cluster, a assignment) bool {
	scheme, _, isURI := strings.Cut(a.value, ":/")
	return isURI && !strings.EqualFold(scheme, "hdfs")
}

func permitAny(*Cluster, assignment) bool { return true }

// hasFirewall reports whether Ferry's own table closes every port of its daemons.
func (c *Cluster) hasFirewall() bool { return c.Root && !c.SiteFirewall }

const (
	removeHint      = "remove the override"
	endpointReason  = "Ferry derives the daemons' addresses and ports, and its health checks and port list depend on them"
	endpointHint    = "remove the override; set ports under [ports], and a host's address with its address key"
	extraPortReason = "it opens a port that is not in Ferry's port list, and this cluster does not use Ferry's firewall table"
	// endpointNames matches Hadoop's keys for the address or port of a daemon.
	endpointNames = `(dfs\.(namenode|datanode|journalnode|secondary|backup|https?|ha)|yarn\.(resourcemanager|nodemanager|web-proxy))` +
		`(\.[\w-]+)*[.-](address|port|bind-host|auxiliary-ports)`
)

var (
	loopbackAddress = regexp.MustCompile(`\b(127\.0\.0\.1|localhost)\b`)
	// listeningAgent matches the arguments of a debugger that listens, and of an agent that is given a port.
	listeningAgent = regexp.MustCompile(`\bserver=y|\bport=\d|\.jar=(\S*:)?\d+(:|$)`)
)

// overrideRules is searched in order, and the first match decides. Settings that are marked in
// templates/settings and match no rule are refused as well.
var overrideRules = []overrideRule{
	{
		names: matchNames(`spark\.master`, `spark\.remote`, `MASTER`, `SPARK_REMOTE`),
		permits: func(c *Cluster, a assignment) bool {
			return c.Scheduler == YARN && a.value == YARN
		},
		reason: "Ferry derives the master URL from the scheduler key and the hosts with the master role",
		hint:   `remove the override; for YARN write scheduler = "yarn" at the top, and for one job pass --master to spark-submit`,
	},
	{
		names: matchNames(endpointNames, `yarn\.(resource|node)manager\.hostname`, `hive\.metastore\.thrift\.bind\.host`,
			`spark\.(driver\.(host|bindAddress)|(master|worker)\.ui\.port|master\.rest\.(host|port)|yarn\.historyServer\.address)`,
			`SPARK_(MASTER_IP|PUBLIC_DNS)`),
		reason: endpointReason, hint: endpointHint,
	},
	{
		// Spark's properties reach no HDFS daemon, so they can describe a second HDFS cluster to jobs.
		names: matchNames(endpointNames+`\..+`, `dfs\.ha\.namenodes\..+`),
		permits: func(_ *Cluster, a assignment) bool {
			return a.file == templates.SparkDefaults && strings.HasPrefix(a.name, "dfs.")
		},
		reason: endpointReason,
		hint:   endpointHint + "; describe another HDFS cluster with spark.hadoop.* keys in [config.spark-defaults]",
	},
	{
		names: matchNames(`dfs\.nameservices`),
		permits: func(_ *Cluster, a assignment) bool {
			return a.file == templates.SparkDefaults && slices.Contains(strings.Split(strings.ReplaceAll(a.value, " ", ""), ","), "ferry")
		},
		reason: `clients find the NameNodes through the nameservice "ferry"`,
		hint:   `remove the override; to add another HDFS cluster, write "spark.hadoop.dfs.nameservices" = "ferry,OTHER" in [config.spark-defaults]`,
	},
	{
		names: matchNames(`dfs\.(nameservice\.id|internal\.nameservices|ha\.(namenodes|automatic-failover\.enabled)|client\.failover\.proxy\.provider)`,
			`ha\.zookeeper\.parent-znode`, `yarn\.resourcemanager\.(cluster-id|ha\.automatic-failover\.(enabled|embedded|zk-base-path))`, `spark\.deploy\.zookeeper\.dir`),
		reason: "Ferry derives the nameservice and failover settings from the hosts with the master role",
		hint:   `remove the override; for a standby, give two hosts the role "master"`,
	},
	{
		names: matchNames(`spark\.deploy\.recoveryMode`),
		permits: func(c *Cluster, a assignment) bool {
			return len(c.WithRole(content.RoleMaster)) < 2 || a.value == "ZOOKEEPER"
		},
		reason: "two Spark masters elect the active one through ZooKeeper", hint: removeHint,
	},
	{
		names:                matchNames(`fs\.defaultFS`),
		permitsWithoutHadoop: permitOtherStorage,
		reason:               "logs, tables and home directories are in the cluster's own HDFS",
		hint:                 "remove the override, and name another file system by its full URI in the job",
	},
	{
		names: matchNames(`spark\.eventLog\.dir`, `spark\.history\.fs\.logDirectory`), permits: permitHDFSDirectory(templates.EventLogDir),
		permitsWithoutHadoop: permitOtherStorage,
		reason:               "the history server, 'audit --jobs' and spark-logs read " + templates.EventLogDir + " in HDFS",
		hint:                 "remove the override, and copy any existing event logs to " + templates.EventLogDir,
	},
	{
		names: matchNames(`spark\.driver\.log\.dfsDir`), permits: permitValues(templates.DriverLogDir),
		permitsWithoutHadoop: permitOtherStorage,
		reason:               "spark-logs and log expiry use " + templates.DriverLogDir + " in HDFS", hint: removeHint,
	},
	{
		names:   matchNames(`yarn\.nodemanager\.remote-app-log-dir(-suffix)?`, `yarn\.log-aggregation\.\w+\.remote-app-log-dir(-suffix)?`),
		permits: permitValues(templates.YARNLogDir),
		reason:  "Ferry creates " + templates.YARNLogDir + " in HDFS and expires the container logs in it", hint: removeHint,
	},
	{
		names: matchNames(`spark\.sql\.warehouse\.dir`, `hive\.metastore\.warehouse\.dir`), permits: permitHDFSDirectory(templates.WarehouseDir),
		permitsWithoutHadoop: permitOtherStorage,
		reason:               "the catalog and 'audit --jobs' use " + templates.WarehouseDir + " in HDFS",
		hint:                 "remove the override; to store tables elsewhere, use CREATE DATABASE ... LOCATION",
	},
	{
		names: matchNames(`(HADOOP|YARN)_CONF_DIR`, `HADOOP_HOME`), permitsWithoutHadoop: permitAny,
		reason: "Ferry installs Hadoop and writes its config files", hint: "remove the override, and put the settings into [config] tables",
	},
	{
		names: matchNames(`JAVA_HOME`, `SPARK_(HOME|CONF_DIR)`),
		// Spark's properties select the JDK of executors alone.
		permits: func(_ *Cluster, a assignment) bool { return a.name == "JAVA_HOME" && a.file == templates.SparkDefaults },
		reason:  "Ferry's launchers use the bundle's software and the config files that Ferry writes",
		hint:    "remove the override; select software in bundle.toml, and put settings into [config] tables",
	},
	{
		names:  matchNames(`(SPARK|HADOOP|YARN)_LOG_DIR`),
		reason: "Ferry derives the daemons' log files from log_dir", hint: "remove the override, and set log_dir at the top",
	},
	{
		names:   matchNames(`log4j\.configuration`),
		permits: func(_ *Cluster, a assignment) bool { return a.variable != "HADOOP_OPTS" },
		reason:  "'audit --jobs' and 'support' read the log files that Ferry's log4j.properties names",
		hint:    "remove the option; change a log level with 'hadoop daemonlog'",
	},
	{
		names:  matchNames(`dfs\.namenode\.checkpoint\.edits\.dir`, `dfs\.journalnode\.edits\.dir\..+`),
		reason: "Ferry derives the storage directories, and its guard against formatting depends on them",
		hint:   "remove the override, and set the host's data_dirs",
	},
	{
		names:  matchNames(`dfs\.namenode\.hosts\.provider\.classname`),
		reason: "Ferry writes the NameNode's host lists", hint: removeHint,
	},
	{
		names:  matchNames(`(?i:datanucleus\.Connection(URL|DriverName|UserName|Password))`),
		reason: "Ferry derives the catalog's database connection", hint: "remove the override, and set postgres under [catalog]",
	},
	{
		names: matchNames(`(dfs|yarn)\.http\.policy`), permits: permitValues("HTTP_ONLY"),
		reason: "Ferry's health checks and port list use the daemons' HTTP ports", hint: removeHint,
	},
	{
		names: matchNames(`spark\.ssl\.((ui|standalone|historyServer)\.)?enabled`, `spark\.master\.rest\.enabled`), permits: permitValues("false"),
		reason: "it adds an endpoint that Ferry's health checks and port list do not cover", hint: removeHint,
	},
	{
		names: matchNames(`hadoop\.(security\.authentication|http\.authentication\.type)`), permits: permitValues("simple"), permitsWithoutHadoop: permitAny,
		reason: "Ferry's health checks and log readers use simple authentication", hint: removeHint,
	},
	{
		names: matchNames(`spark\.eventLog\.compression\.codec`), permits: permitValues("zstd"),
		reason: "'audit --jobs' and spark-logs read only zstd or uncompressed event logs",
		hint:   `remove the override, or write "spark.eventLog.compress" = false`,
	},
	{
		names: matchNames(`hadoop\.caller\.context\.enabled`), permits: permitValues("true"),
		reason: "'audit --jobs' attributes HDFS paths to jobs through the caller context", hint: removeHint,
	},
	{
		names:  matchNames(`HADOOP_(PROXY_USER|USER_NAME)`),
		reason: "'audit --jobs' and spark-logs find a job's logs by the user who submitted it",
		hint:   "remove the override, and set the variable in the user's own shell",
	},
	{
		names:  matchNames(`spark\.ferry\.(bundle\..+|submission)`, `FERRY_(TREE|REPLICATION|SUBMISSION|DRIVER_PID)`, `_SPARK_AUTH_SECRET`, `spark\.authenticate\.secret\.(\w+\.)?file`),
		reason: "Ferry generates its value", hint: removeHint,
	},
	{
		names: matchNames(`dfs\.replication`),
		permits: func(_ *Cluster, a assignment) bool {
			return a.file == templates.HDFSSite || a.file == templates.SparkDefaults
		},
		reason: "Ferry reads the replication factor from hdfs-site", hint: "move it to [config.hdfs-site]",
	},
	{
		names:   matchNames(`ferry\.job-logs\.retain-days`),
		permits: func(_ *Cluster, a assignment) bool { return a.file == templates.CoreSite },
		reason:  "log expiry reads it from core-site", hint: "move it to [config.core-site]",
	},
	{
		names: matchNames(`spark\.shuffle\.service\.enabled`, `yarn\.nodemanager\.(aux-services(\.manifest)?|amrmproxy\.enabled)`, `dfs\.(name|data)node\.plugins`),
		permits: func(c *Cluster, a assignment) bool {
			return c.hasFirewall() || permitValues("", "false")(c, a)
		},
		reason: extraPortReason, hint: `remove the override, or install as root with firewall = "ferry"`,
	},
	{
		names:   matchNames(`com\.sun\.management\.(jmxremote\.(rmi\.)?port|config\.file|snmp\.port)`),
		permits: func(c *Cluster, _ assignment) bool { return c.hasFirewall() },
		reason:  extraPortReason, hint: `remove the option and read /jmx on the daemon's web port, or install as root with firewall = "ferry"`,
	},
	{
		names: matchNames(`-agentlib`, `-Xrunjdwp`, `-javaagent`),
		permits: func(c *Cluster, a assignment) bool {
			return c.hasFirewall() || !listeningAgent.MatchString(a.value) || loopbackAddress.MatchString(a.value)
		},
		reason: extraPortReason, hint: `bind the agent to 127.0.0.1, or install as root with firewall = "ferry"`,
	},
}

// markedRule applies to the settings that are marked in templates/settings.
var markedRule = overrideRule{
	reason: "Ferry derives it, and its checks and firewall depend on it",
	hint:   "change it through [ports] or [catalog], or the host's address or data_dirs",
}

// findViolatedRule returns the rule that refuses an assignment, or nil.
func (c *Cluster) findViolatedRule(a assignment) *overrideRule {
	index := slices.IndexFunc(overrideRules, func(rule overrideRule) bool { return rule.names.MatchString(a.name) })
	switch {
	case index < 0 && templates.IsManaged(a.name):
		return &markedRule
	case index < 0 || overrideRules[index].permits != nil && overrideRules[index].permits(c, a):
		return nil
	}
	return &overrideRules[index]
}
