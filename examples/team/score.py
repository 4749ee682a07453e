"""Score every customer in churn.features with the saved model, and write the scores to /output as Parquet."""

from pyspark.ml import PipelineModel
from pyspark.ml.functions import vector_to_array
from pyspark.sql import SparkSession


def main() -> None:
    spark = SparkSession.builder.appName("score churn").getOrCreate()
    scored = PipelineModel.load("/models/churn").transform(spark.table("churn.features"))
    scores = scored.select("customer", vector_to_array(scored.probability)[1].alias("score"))
    scores.write.mode("overwrite").parquet("/output/churn")
    spark.stop()


if __name__ == "__main__":
    main()
