"""Uses tables, files and a model in every way that the record must name, then waits while the file 'held' exists."""

import os
import time
from pathlib import Path

from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.feature import VectorAssembler
from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("=recorded").enableHiveSupport().getOrCreate()
rows = spark.range(20, numPartitions=1).selectExpr("id", "id % 2 as day")
rows.write.csv("/tmp/record/raw, é", header=True)
spark.sql("create database record")
raw = spark.read.csv("/tmp/record/raw, é", header=True, schema="id int, day int")
raw.write.partitionBy("day").saveAsTable("record.sales")
spark.sql("create table record.plain stored as textfile as select * from record.sales")
spark.sql("create table record.outside (id int) stored as parquet location '/tmp/record/outside'")
spark.sql("insert overwrite table record.outside select id from record.plain")
table = spark.table("record.outside")
Pipeline(stages=[VectorAssembler(inputCols=["id"], outputCol="features")]).fit(table).save("/tmp/record/model")
PipelineModel.load("/tmp/record/model").transform(table).select("id").write.parquet("/tmp/record/scores")

spark.sparkContext.range(1, numSlices=1).foreach(lambda _: print("said by an executor", flush=True))
print("said by the driver")
Path("held").write_text(spark.sparkContext.applicationId)
while os.path.exists("held"):
    time.sleep(0.2)
spark.stop()
