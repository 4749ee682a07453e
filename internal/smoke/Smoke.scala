// The smoke tests that run on the JVM. They only report what they computed; the installer judges it.
import java.util.SplittableRandom

import scala.collection.mutable

import org.apache.hadoop.fs.Path
import org.apache.spark.SparkContext
import org.apache.spark.scheduler.{SparkListener, SparkListenerTaskEnd, TaskLocality}
import org.apache.spark.sql.{Encoders, SparkSession}

object Smoke {
  def report(fields: Any*): Unit = println(("ferry" +: fields).mkString("\t"))

  /** Arguments: the live workers' addresses, a seed, the number of rows, a folder in HDFS or "", and a table's name or "". */
  def main(args: Array[String]): Unit = {
    val Array(workers, seed, rows, folder, table) = args
    val spark = SparkSession.builder().appName("Ferry smoke test (JVM)").getOrCreate()
    val tasks = new TaskCounter
    spark.sparkContext.addSparkListener(tasks)
    try {
      awaitExecutors(spark.sparkContext, workers.split(",").toSeq.filter(_.nonEmpty))
      pi(spark.sparkContext, seed.toLong)
      groupBy(spark, seed.toLong, rows.toLong, folder)
      if (folder.nonEmpty) Seq("snappy", "zstd").foreach(codec => parquet(spark, codec, folder))
      if (table.nonEmpty) catalog(spark, table, s"$folder/snappy")
    } finally {
      if (folder.nonEmpty) new Path(folder).getFileSystem(spark.sparkContext.hadoopConfiguration).delete(new Path(folder), true)
      spark.stop() // which also delivers the last task events
      tasks.print()
    }
  }

  /** The first tasks of a stage go to the executors in turn, so once all are there each gets one. */
  def awaitExecutors(sc: SparkContext, workers: Seq[String]): Unit = {
    val deadline = System.nanoTime() + 180 * 1000000000L
    def hosts = sc.statusTracker.getExecutorInfos.map(_.host).toSeq.diff(Seq(sc.getConf.get("spark.driver.host")))
    while ((hosts.isEmpty || workers.diff(hosts).nonEmpty) && System.nanoTime() < deadline) Thread.sleep(100)
    if (hosts.isEmpty) throw new IllegalStateException("no executor started: other jobs hold the cluster, or workers cannot reach this host")
  }

  def pi(sc: SparkContext, seed: Long): Unit = {
    val parts = math.max(8, 2 * sc.defaultParallelism)
    val each = 20000000 / parts
    val inside = sc.parallelize(0 until parts, parts).map { part =>
      val random = new SplittableRandom(seed + part)
      (0 until each).count { _ =>
        val x = random.nextDouble()
        val y = random.nextDouble()
        x * x + y * y < 1
      }.toLong
    }.reduce(_ + _)
    report("pi", inside, each.toLong * parts)
  }

  def groupBy(spark: SparkSession, seed: Long, rows: Long, folder: String): Unit = {
    // The same formula is in rows.go.
    val parts = math.max(2L * spark.sparkContext.defaultParallelism, rows / 2000000).toInt
    val lines = spark.range(0, rows, 1, parts)
      .selectExpr("id", s"(id * 48271 + $seed) % 2147483647 as x")
      .selectExpr("concat_ws(',', concat('k', lpad(x * x % 1000003 % 97, 2, '0')), lpad(x % 1000, 3, '0'), lpad(id, 55, '0')) as line")
    val reader = spark.read.schema("key string, amount long, filler string")
    val table = if (folder.isEmpty) {
      reader.csv(lines.as(Encoders.STRING))
    } else {
      lines.write.text(s"$folder/rows")
      reader.csv(s"$folder/rows")
    }
    table.createOrReplaceTempView("smoke")
    val groups = spark.sql("select key, count(*), sum(amount) from smoke group by key").collect()
    groups.foreach(row => report("group", row.get(0), row.get(1), row.get(2)))
  }

  def parquet(spark: SparkSession, codec: String, folder: String): Unit = {
    spark.range(0, 10000, 1, 4).write.option("compression", codec).parquet(s"$folder/$codec")
    report(s"parquet-$codec", spark.read.parquet(s"$folder/$codec").selectExpr("sum(id)").first().get(0))
  }

  /** The table is an external one, so that this works with any metastore's warehouse. */
  def catalog(spark: SparkSession, table: String, files: String): Unit = {
    spark.sql(s"create table $table (id long) using parquet location '$files'")
    val sum = try spark.sql(s"select sum(id) from $table").first().get(0) finally spark.sql(s"drop table $table")
    report("catalog", sum)
  }
}

/** Counts finished tasks by host, and how many of those that read a file ran beside its blocks. */
class TaskCounter extends SparkListener {
  private val counts = mutable.Map.empty[String, Array[Long]]

  override def onTaskEnd(end: SparkListenerTaskEnd): Unit = if (end.taskInfo.successful) synchronized {
    val count = counts.getOrElseUpdate(end.taskInfo.host, Array(0L, 0L, 0L, 0L))
    val bytes = end.taskMetrics.inputMetrics.bytesRead
    count(0) += 1
    count(1) += bytes
    if (bytes > 0) count(2) += 1
    if (bytes > 0 && end.taskInfo.taskLocality <= TaskLocality.NODE_LOCAL) count(3) += 1
  }

  def print(): Unit = synchronized {
    for ((host, count) <- counts) Smoke.report("tasks", host, count(0), count(1), count(2), count(3))
  }
}

/** Run with --packages, it counts the jars that Spark resolved. */
object Packages {
  def main(args: Array[String]): Unit = Smoke.report("packages", sys.props.getOrElse("spark.jars", "").split(",").length - 1)
}
