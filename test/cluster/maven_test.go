package cluster

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ferry/test/harness"
)

func scalaJob(t *testing.T) fs.FS {
	return os.DirFS(filepath.Join(harness.Root(t), "examples", "scala-job"))
}

// newcomer adds a user to the edge, whose home has no Ivy, Maven or sbt cache.
func (c *cluster) newcomer(t *testing.T, name string) (login func(script string) harness.Result) {
	must(t, c.Host("edge").AddUser(t.Context(), name, usersGroup))
	return func(script string) harness.Result { return c.login(t, "edge", name, quickJVMs+script) }
}

const packagesJob = `cat >job.py <<'END'
from pyspark.sql import SparkSession
spark = SparkSession.builder.getOrCreate()
for kind in ("delta", "avro"):
    path = "hdfs:///tmp/packages-" + kind
    spark.range(100, numPartitions=2).write.format(kind).mode("overwrite").save(path)
    print(kind, "sum", sum(row.id for row in spark.read.format(kind).load(path).collect()))
stream = spark.readStream.format("kafka").option("kafka.bootstrap.servers", "127.0.0.1:1").option("subscribe", "events").load()
print("kafka columns", *stream.columns[:3])
loader = spark._jvm.Thread.currentThread().getContextClassLoader()
for name in ("org.apache.kafka.clients.consumer.KafkaConsumer", "org.apache.commons.pool2.impl.GenericKeyedObjectPool"):
    print("loaded", loader.loadClass(name).getSimpleName())
spark.stop()
END
spark-submit --conf spark.executorEnv.JAVA_TOOL_OPTIONS=$JAVA_TOOL_OPTIONS --conf spark.databricks.delta.snapshotPartitions=2 \
  --conf spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension \
  --conf spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog \
  --packages io.delta:delta-spark_2.12:3.3.2,org.apache.spark:spark-avro_2.12:3.5.7,org.apache.spark:spark-sql-kafka-0-10_2.12:3.5.7 job.py`

func TestNewUserGetsDeltaAvroAndKafkaFromTheBundle(t *testing.T) {
	login := shared(t).newcomer(t, "packager")
	login(packagesJob).Expect(0, "delta sum 4950", "avro sum 4950", "kafka columns key value topic", "loaded KafkaConsumer", "loaded GenericKeyedObjectPool")

	absent := login("spark-submit --packages com.h2database:h2:2.2.224 job.py").Expect(1, "unresolved dependency", "file:")
	if output := absent.Stdout + absent.Stderr; strings.Contains(output, "https:") || strings.Contains(output, ".m2") {
		t.Errorf("Ivy looked outside the bundle: %s", absent)
	}
}

func TestNewUserBuildsAndSubmitsAScalaJob(t *testing.T) {
	c := shared(t)
	login := c.newcomer(t, "developer")
	must(t, os.CopyFS(c.Host("edge").Path("/srv/scala-job"), scalaJob(t)))
	c.root(t, "edge", "chown -R developer /srv/scala-job")
	login("cd /srv/scala-job; mvn -B -ntp clean package").Expect(0, "Tests run: 1, Failures: 0, Errors: 0, Skipped: 0", "BUILD SUCCESS")
	// Plugins ask for these while they run; no POM names them.
	login("cd .m2/repository; ls org/scala-sbt/compiler-bridge_2.12/*/*-sources.jar org/apache/maven/surefire/surefire-junit-platform/3.5.4/*.jar").OK()
	login(`spark-submit --conf spark.executorEnv.JAVA_TOOL_OPTIONS=$JAVA_TOOL_OPTIONS --class example.WordCount \
		/srv/scala-job/target/word-count-1.0.jar "Over and over" "over, and out"`).Expect(0, "and=2\nout=1\nover=3\n")
}
