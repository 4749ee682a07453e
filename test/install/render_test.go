// Package install tests, through the real command, what ferry-install does without a lab.
package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ferry/test/harness"
)

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestRenderTheReferenceSite(t *testing.T) {
	dir := t.TempDir()
	site := read(t, harness.Root(t), "examples/reference-site/cluster.toml")
	write(t, dir+"/cluster.toml", site+"[config.core-site]\n'fs.s3a.secret.key' = 'hush'\n")
	harness.Install(t, dir, "render", "--out", "out").Expect(0, "11 hosts")
	harness.Install(t, dir, "render", "--out", "again").OK()
	if read(t, dir, "out/worker08/services/spark-worker/run") != read(t, dir, "again/worker08/services/spark-worker/run") {
		t.Error("two renders of one file differ")
	}
	write(t, dir+"/tiny.toml", strings.ReplaceAll(site, "256GiB", "1GiB"))
	harness.Install(t, dir, "render", "-c", "tiny.toml", "--out", "tiny").Expect(4, "worker08: it has 1024 MiB")
	for file, phrases := range map[string][]string{
		"edge01/conf/spark/spark-defaults.conf": {
			"spark.executor.cores 5\n", "spark.executor.memory 16g\n", "spark.executor.memoryOverhead 2g\n", "spark.driver.memory 8g\n",
			"KryoSerializer", "spark.sql.adaptive.enabled true\n", "spark.eventLog.compress true\n", "spark.eventLog.dir hdfs:",
			"spark.authenticate true\n", "spark.authenticate.secret ********\n", "spark://192.0.2.1:7077,192.0.2.2:7077\n",
		},
		"edge01/conf/hadoop/core-site.xml":                   {"<value>********</value>", "hdfs://ferry"},
		"master1/conf/spark/workers":                         {"192.0.2.11\n", "192.0.2.18\n"},
		"master2/services/spark-master/spark-defaults.conf":  {"spark.master.rest.enabled false\n", "ZOOKEEPER"},
		"worker01/services/zookeeper/zoo.cfg":                {"server.3=192.0.2.11:2888:3888"},
		"worker08/services/spark-worker/spark-env.sh":        {"SPARK_WORKER_CORES=60\n", "SPARK_WORKER_MEMORY=192g\n", "/data12/ferry/shuffle"},
		"worker08/services/datanode/hdfs-site.xml":           {"file:///data12/ferry/hdfs/data"},
		"worker08/conf/hadoop/hdfs-site.xml":                 {"dfs.replication</name>\n    <value>3<"},
		"worker08/services/datanode/ferry-datanode.service":  {"User=ferry-hdfs\n"},
		"master1/conf/cluster/hadoop-policy.xml":             {"192.0.2.21"},
		"worker08/services/spark-worker/log4j2.properties":   {"rootLogger"},
		"worker08/services/firewall/rules.json":              {"192.0.2.21/32", "9866"},
		"master1/services/namenode/log4j.properties":         {"FSNamesystem.audit=INFO", "MaxBackupIndex"},
		"master1/services/history/spark-defaults.conf":       {"cleaner.enabled true\n"},
		"worker08/services/spark-worker/spark-defaults.conf": {"spark.worker.cleanup.enabled true\n"},
	} {
		text := read(t, dir, "out", file)
		for _, phrase := range phrases {
			if !strings.Contains(text, phrase) || strings.Contains(text, "hush") {
				t.Errorf("%s lacks %q, or shows a secret:\n%s", file, phrase, text)
			}
		}
	}
}

func TestInitKeepsAnExistingFile(t *testing.T) {
	dir := t.TempDir()
	harness.Install(t, dir, "status").Expect(2, "ferry-install init")
	harness.Install(t, dir, "init").OK()
	write(t, dir+"/cluster.toml", strings.Replace(read(t, dir, "cluster.toml"), "\nroles", "\nrole", 1))
	harness.Install(t, dir, "init").Expect(2, "exists already")
	harness.Install(t, dir, "status").Expect(2, "cluster.toml:24:", `did you mean "roles"?`)
}

func TestRenderAndErrorsShowNoSecret(t *testing.T) {
	dir := t.TempDir()
	site := read(t, harness.Root(t), "examples/reference-site/cluster.toml") + `
[config.core-site]
'site.url' = 'jdbc:postgresql://db/x?user=ops&password=HIDDEN-1'
'hadoop.security.group.mapping.ldap.bind.pw' = 'HIDDEN-2'
'site.handshake' = 'HIDDEN-3'
'hadoop.site.copy' = 'HIDDEN-3'
[config.spark-env]
SPARK_DAEMON_JAVA_OPTS = '-XX:+UseG1GC -Dsite.password=HIDDEN-4'
`
	renderFiles := func(text, directory string) (all string) {
		write(t, dir+"/cluster.toml", text)
		harness.Install(t, dir, "render", "--out", directory).OK()
		return harness.Run(t, exec.Command("sh", "-c", `cd "$0" && find . -type f | sort | xargs tail -n +1`, filepath.Join(dir, directory))).OK().Stdout
	}
	rendered := renderFiles(site, "first")
	if strings.Contains(rendered, "HIDDEN") || !strings.Contains(rendered, "-XX:+UseG1GC") || !strings.Contains(rendered, "jdbc:postgresql://db/x?user=ops") {
		t.Error("the rendered files contain a secret, or omit a harmless value")
	}
	if rendered != renderFiles(strings.ReplaceAll(site, "HIDDEN", "CHANGED"), "second") {
		t.Error("the rendered files depend on a secret")
	}
	write(t, dir+"/cluster.toml", site+"[catalog]\nmetastore = 'https://ops:HIDDEN@db/x'\n")
	harness.Install(t, dir, "render", "--out", "third").Expect(2, "https://ops:********@db/x")
}
